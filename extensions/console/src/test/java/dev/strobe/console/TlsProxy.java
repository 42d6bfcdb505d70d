package dev.strobe.console;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Serves a console over TLS under a path prefix, as an ingress does. */
final class TlsProxy implements AutoCloseable {
  private static final String PREFIX = "/jobs/one";
  private static final String PASSWORD = "for-tests";

  private final int consolePort;
  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile CountDownLatch pause = new CountDownLatch(0);

  TlsProxy(int consolePort, Path folder)
      throws IOException, GeneralSecurityException, InterruptedException {
    this.consolePort = consolePort;
    this.listener =
        newContext(folder.resolve("proxy.p12"))
            .getServerSocketFactory()
            .createServerSocket(0, 50, InetAddress.getLoopbackAddress());
    var unused = threads.submit(this::acceptAll);
  }

  String url() {
    return "https://127.0.0.1:" + listener.getLocalPort() + PREFIX + "/";
  }

  /** Takes requests and answers none, like the port of a process that is paused. */
  void pause() {
    pause = new CountDownLatch(1);
  }

  void resume() {
    pause.countDown();
  }

  private boolean acceptAll() throws IOException {
    while (true) {
      Socket client = listener.accept();
      var unused = threads.submit(() -> forward(client));
    }
  }

  /** No request of the page has a body. */
  private long forward(Socket client) throws IOException, InterruptedException {
    try (client) {
      BufferedReader in =
          new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
      String first = in.readLine();
      if (first == null || !first.contains(" " + PREFIX + "/")) {
        return 0;
      }
      StringBuilder head = new StringBuilder(first.replaceFirst(PREFIX, "") + "\r\n");
      for (String line = in.readLine(); line != null && !line.isEmpty(); line = in.readLine()) {
        head.append(line.startsWith("Connection:") ? "" : line + "\r\n");
      }
      pause.await();
      try (Socket console = new Socket(InetAddress.getLoopbackAddress(), consolePort)) {
        console.getOutputStream().write((head + "Connection: close\r\n\r\n").getBytes(ISO_8859_1));
        return console.getInputStream().transferTo(client.getOutputStream());
      }
    }
  }

  private static SSLContext newContext(Path file)
      throws IOException, GeneralSecurityException, InterruptedException {
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=127.0.0.1",
                "-storepass",
                PASSWORD,
                "-keystore",
                file.toString())
            .start();
    assertThat(keytool.waitFor()).isZero();
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
