package dev.strobe.examples.kafkaonstrobe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;

/** Captures what SLF4J's simple logger writes, and passes it on when closed. */
final class ErrorLog implements AutoCloseable {
  private final PrintStream original = System.err;
  private final ByteArrayOutputStream captured = new ByteArrayOutputStream();

  ErrorLog() {
    System.setErr(new PrintStream(captured, true, UTF_8));
  }

  String text() {
    return captured.toString(UTF_8);
  }

  List<String> warnings() {
    return captured.toString(UTF_8).lines().filter(line -> line.contains("WARN")).toList();
  }

  @Override
  public void close() {
    System.setErr(original);
    original.print(captured.toString(UTF_8));
  }
}
