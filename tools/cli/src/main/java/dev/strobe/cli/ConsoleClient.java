package dev.strobe.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.console.http.Token;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** An HTTP client for a running job's console. */
@SuppressWarnings("NullAway.Init") // Set by picocli.
final class ConsoleClient {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int UNAUTHORIZED = 401;
  private static final int SERVER_ERROR = 500;

  /** Thrown when the console's token is missing or wrong. */
  static final class Unauthorized extends IllegalArgumentException {
    Unauthorized(String error) {
      super(error + " Set " + Token.VARIABLE + ", or pass --token.");
    }
  }

  @Parameters(
      index = "0",
      paramLabel = "CONSOLE",
      description = "The job's --consolePort, HOST:PORT, or its console's URL.")
  private String address;

  static ConsoleClient at(String address) {
    ConsoleClient client = new ConsoleClient();
    client.address = address;
    return client;
  }

  JsonNode get(String route) throws InterruptedException {
    return send(request(route).timeout(TIMEOUT).build());
  }

  /** Sends the token if there is one, so that the reply may say more. */
  JsonNode get(String route, @Nullable String givenToken) throws InterruptedException {
    HttpRequest.Builder request = request(route).timeout(TIMEOUT);
    findToken(givenToken).ifPresent(token -> request.header("Authorization", "Bearer " + token));
    return send(request.build());
  }

  /** Gets a guarded route, and waits for the reply without limit. */
  JsonNode await(String route, @Nullable String givenToken) throws InterruptedException {
    return send(request(route).header("Authorization", "Bearer " + token(givenToken)).build());
  }

  /** Waits for the reply without limit. */
  JsonNode post(String route, @Nullable String givenToken) throws InterruptedException {
    return send(
        request(route)
            .header("Authorization", "Bearer " + token(givenToken))
            .POST(HttpRequest.BodyPublishers.noBody())
            .build());
  }

  private Optional<String> findToken(@Nullable String given) {
    URI base = base();

    return Optional.ofNullable(given)
        .or(Token::fromEnvironment)
        .or(() -> isLocalHost(base.getHost()) ? Token.savedFor(base.getPort()) : Optional.empty())
        .map(Token::checked);
  }

  private String token(@Nullable String given) {
    return findToken(given)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "This needs the console's token, and no job of yours on this machine has left one for %s. Set %s, or pass --token."
                        .formatted(base(), Token.VARIABLE)));
  }

  private static boolean isLocalHost(String host) {
    try {
      InetAddress address = InetAddress.getByName(host);
      return address.isLoopbackAddress()
          || java.net.NetworkInterface.getByInetAddress(address) != null;
    } catch (IOException e) {
      return false;
    }
  }

  private HttpRequest.Builder request(String route) {
    return HttpRequest.newBuilder(URI.create(base() + "/api/v1/" + route));
  }

  private URI base() {
    String url = address.matches("\\d+") ? "127.0.0.1:" + address : address;
    try {
      URI uri =
          new URI(
              (url.matches("https?://.*") ? url : "http://" + url).replaceFirst("/*(#.*)?$", ""));
      if (uri.getHost() != null && uri.getPort() <= 0xFFFF) {
        return uri;
      }
      throw new URISyntaxException(url, "No host and port");
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(
          "'%s' is not a console's address. Give a port, HOST:PORT or a URL.".formatted(address),
          e);
    }
  }

  private JsonNode send(HttpRequest request) throws InterruptedException {
    try {
      HttpClient client =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .connectTimeout(TIMEOUT)
              .build();
      HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
      JsonNode body = new JsonMapper().readTree(response.body());
      if (body.has("error")) {
        String error = body.get("error").asText();
        if (response.statusCode() >= SERVER_ERROR) {
          throw new UncheckedIOException(error, new IOException(error));
        }
        throw response.statusCode() == UNAUTHORIZED
            ? new Unauthorized(error)
            : new IllegalArgumentException(error);
      }
      if (!body.has("state") && !body.has("epoch") && !body.isArray()) {
        throw new IOException("the reply is not Strobe's");
      }
      return body;
    } catch (IOException e) {
      throw new UncheckedIOException(
          "No console answers at %s (%s). Is the job running, with that --consolePort?"
              .formatted(
                  base(),
                  e instanceof JsonProcessingException
                      ? "the reply is not JSON"
                      : requireNonNullElse(e.getMessage(), "no connection")),
          e);
    }
  }
}
