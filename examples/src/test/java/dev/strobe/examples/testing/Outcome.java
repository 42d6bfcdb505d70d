package dev.strobe.examples.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strobe.examples.Launcher;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;

/** What a user sees of an example. */
public record Outcome(int status, String out, String err) {
  /** Runs an example in this JVM. */
  public static Outcome of(String... args) throws IOException {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    int status =
        Launcher.run(
            List.of(args), new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8));
    return new Outcome(status, out.toString(UTF_8), err.toString(UTF_8));
  }
}
