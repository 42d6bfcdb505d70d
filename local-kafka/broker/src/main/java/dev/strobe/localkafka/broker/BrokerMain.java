package dev.strobe.localkafka.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Runs a broker for as long as the parent process lives. Arguments: folder, port, controller port.
 *
 * <p>The operating system closes our standard input when the parent ends, however it ends. That is
 * the signal to delete the folder and go.
 */
public final class BrokerMain {
  private static final Duration PARENTS_GRACE = Duration.ofSeconds(30);

  private BrokerMain() {}

  public static void main(String[] args) {
    Path folder = Path.of(args[0]);
    outliveParentOnInterrupt(folder);
    int status = 0;
    try {
      obeyParent(folder, Integer.parseInt(args[1]), Integer.parseInt(args[2]));
    } catch (IOException | RuntimeException | LinkageError e) {
      e.printStackTrace(System.err);
      status = 1;
    }
    vanish(folder, status);
  }

  private static void obeyParent(Path folder, int port, int controllerPort) throws IOException {
    PrintStream replies = System.out;
    System.setOut(System.err);
    Broker broker = Broker.format(folder, port, controllerPort);
    var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = commands.readLine(); line != null; line = commands.readLine()) {
      switch (BrokerCommand.valueOf(line)) {
        case START -> broker.start();
        case STOP -> broker.stop();
      }
      replies.println(line);
    }
  }

  /**
   * Ctrl-C reaches parent and broker at once, but the parent needs a broker while it winds down.
   */
  private static void outliveParentOnInterrupt(Path folder) {
    Thread main = Thread.currentThread();
    Runnable linger =
        () -> {
          try {
            main.join(PARENTS_GRACE.toMillis());
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
          vanish(folder, 1);
        };
    Runtime.getRuntime().addShutdownHook(new Thread(linger, "linger"));
  }

  /** Skips Kafka's orderly shutdown, which takes seconds to save data that nobody wants. */
  private static void vanish(Path folder, int status) {
    Folders.delete(folder);
    Runtime.getRuntime().halt(status);
  }
}
