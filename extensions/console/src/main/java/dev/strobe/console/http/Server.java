package dev.strobe.console.http;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.runner.StrobeOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The console's HTTP server. It is built on the JDK's, so it clashes with no library of a job. */
public final class Server {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);
  private static final int HIGHEST_PORT = 65_535;
  private static final int MOST_THREADS = 64;

  /** Requests may block, and must leave some threads to the probes. */
  private static final int MOST_REQUESTS = 48;

  private static final long LAST_REPLIES_SECONDS = 2;

  private final HttpServer http;
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          MOST_THREADS,
          1,
          TimeUnit.MINUTES,
          new SynchronousQueue<>(),
          new DaemonThreads("strobe-console-http"));
  private final AccessGuard guard;
  private final @Nullable Path tokenFile;
  private final Semaphore requests = new Semaphore(MOST_REQUESTS);
  private volatile Map<String, Supplier<Reply>> probes = Map.of();
  private volatile Map<String, Route> routes = Map.of();
  private volatile boolean isStarting = true;

  private Server(HttpServer http, StrobeOptions options, Optional<String> givenToken) {
    this.http = http;
    InetSocketAddress address = http.getAddress();
    String token = givenToken.orElseGet(Token::random);
    List<String> names =
        new ArrayList<>(requireNonNullElse(options.getConsoleHostNames(), List.of()));
    names.add(options.getConsoleHost());
    this.guard = new AccessGuard(names, !address.getAddress().isLoopbackAddress(), token);
    this.tokenFile = givenToken.isPresent() ? null : save(token, address.getPort());
    http.setExecutor(threads);
    http.createContext("/", this::handle);
    http.start();
    String host = options.getConsoleHost();
    LOG.info(
        "The console is at http://{}:{}/{}",
        host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host,
        address.getPort(),
        tokenFile == null ? "" : " and its token is in " + tokenFile);
  }

  /** Takes the port, and answers that the job is starting until {@link #serve} is called. */
  public static Server bind(StrobeOptions options) {
    int port = requireNonNull(options.getConsolePort());
    if (port < 0 || port > HIGHEST_PORT) {
      throw new IllegalArgumentException(
          "--consolePort=%d is not valid. Give from 1 to %d, or 0 for any free port."
              .formatted(port, HIGHEST_PORT));
    }
    Optional<String> token =
        Optional.ofNullable(options.getConsoleToken())
            .or(Token::fromEnvironment)
            .map(Token::checked);
    // The JDK sends a reply's headers and body apart, and the body would wait 40 ms for an ACK.
    System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
    try {
      return new Server(
          HttpServer.create(
              new InetSocketAddress(InetAddress.getByName(options.getConsoleHost()), port), 0),
          options,
          token);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "The console cannot listen on port %d of %s (%s). Choose another --consolePort or --consoleHost."
              .formatted(port, options.getConsoleHost(), e.getMessage()),
          e);
    }
  }

  private static @Nullable Path save(String token, int port) {
    try {
      return Token.save(token, port);
    } catch (IOException e) {
      LOG.warn(
          "The console's token cannot be saved ({}), so nobody has it. Set {}.",
          e.toString(),
          Token.VARIABLE);
      return null;
    }
  }

  /** Probes must not block. They answer anyone, and by any host name. */
  public void serveProbes(Map<String, Supplier<Reply>> byPath) {
    probes = byPath;
  }

  public void serveWhileStarting(Map<String, Route> byPath) {
    routes = byPath;
  }

  public void serve(Map<String, Route> byPath) {
    routes = byPath;
    isStarting = false;
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Supplier<Reply> probe = probes.get(exchange.getRequestURI().getPath());
      (probe == null ? admit(exchange) : probe.get()).sendTo(exchange);
    }
  }

  private Reply admit(HttpExchange exchange) {
    if (!requests.tryAcquire()) {
      return Reply.error(HTTP_UNAVAILABLE, "The console is busy with other requests. Try again.");
    }
    try {
      return guard.refuseForeign(exchange.getRequestHeaders()).orElseGet(() -> route(exchange));
    } finally {
      requests.release();
    }
  }

  private Reply route(HttpExchange exchange) {
    boolean wasStarting = isStarting;
    Route route = routes.get(exchange.getRequestURI().getPath());
    if (route == null && wasStarting) {
      return Reply.error(HTTP_UNAVAILABLE, "The job is starting. Try again in a moment.");
    }
    if (route == null) {
      return Reply.error(HTTP_NOT_FOUND, "There is nothing here. /api/v1/job is the overview.");
    }
    if (!route.method().equals(exchange.getRequestMethod().replace("HEAD", "GET"))) {
      exchange.getResponseHeaders().set("Allow", route.method());
      return Reply.error(HTTP_BAD_METHOD, "Use " + route.method() + ".");
    }
    boolean hasToken = guard.hasToken(exchange.getRequestHeaders());
    if (route.needsToken() && !hasToken) {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
      return Reply.error(HTTP_UNAUTHORIZED, "The console's token is missing or wrong.");
    }
    return answer(route, exchange, hasToken);
  }

  private static Reply answer(Route route, HttpExchange exchange, boolean hasToken) {
    try {
      return route.handler().answer(Query.parse(exchange.getRequestURI().getRawQuery(), hasToken));
    } catch (IllegalArgumentException e) {
      return Reply.error(HTTP_BAD_REQUEST, String.valueOf(e.getMessage()));
    } catch (IOException | RuntimeException e) {
      LOG.warn("The console could not answer a request", e);
      return Reply.error(
          HTTP_INTERNAL_ERROR,
          hasToken ? e.toString() : "The console has failed. The job's log says why.");
    }
  }

  /** Stops the server, after the clients that wait for the job's end have got their reply. */
  public void close() {
    threads.shutdown();
    try {
      boolean unused = threads.awaitTermination(LAST_REPLIES_SECONDS, TimeUnit.SECONDS);
      if (tokenFile != null) {
        Files.deleteIfExists(tokenFile);
      }
    } catch (IOException e) {
      LOG.debug("Could not remove {}", tokenFile, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      http.stop(0);
    }
  }
}
