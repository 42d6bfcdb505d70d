package dev.strobe.runner.replay;

import static dev.strobe.runner.replay.JavaText.comment;
import static dev.strobe.runner.replay.JavaText.string;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.element.Metadata;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.operators.stored.DeclaredTimer;
import dev.strobe.operators.view.ViewSpec;
import dev.strobe.runner.inspect.ValueDecoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** Writes a case as the source of a JUnit Jupiter test, which passes if the call returns. */
public final class TestWriter {
  /** A method's bytecode is limited to 64 kB. */
  private static final int MOST_LINES = 500;

  private static final String INDENT = "        ";

  private final Case call;
  private final ValueDecoder values = new ValueDecoder(warning -> {});
  private final JavaText java = new JavaText();
  private final List<String> lines = new ArrayList<>();

  private TestWriter(Case call) {
    this.call = call;
  }

  /**
   * Returns the source of a class in the package of the job's main class.
   *
   * @throws IllegalArgumentException if the case is too large
   */
  public static String write(
      Case call, FailedCall failed, String className, Class<?> main, List<String> arguments) {
    TestWriter writer = new TestWriter(call);
    writer.addSurroundings();
    writer.addCall();
    if (writer.lines.size() > MOST_LINES) {
      throw new IllegalArgumentException(
          "The call's state and side inputs have too many values for a test's source. Use strobe replay without --junit.");
    }
    writer.java.imports().addAll(List.of("dev.strobe.runner.Replay", "org.junit.jupiter.api.Test"));
    return """
        %s%s
        %s
        %s
        class %s {
          @Test
          void theCallReturns() throws Exception {
            String[] arguments = {%s};
            Replay.of(%s, () -> %s.main(arguments))
        %s;
          }
        }
        """
        .formatted(
            main.getPackageName().isEmpty() ? "" : "package " + main.getPackageName() + ";\n\n",
            writer.java.imports().stream().map("import %s;\n"::formatted).collect(joining()),
            comment("On %s, this call threw".formatted(Instant.ofEpochMilli(failed.failedAt()))),
            comment(failed.thrown().type() + ": " + failed.thrown().message()),
            className,
            arguments.stream().map(JavaText::string).collect(joining(", ")),
            string(call.step.name().label()),
            main.getCanonicalName()
                .substring(main.getPackageName().length())
                .replaceFirst("^\\.", ""),
            writer.lines.stream().map(line -> INDENT + line).collect(joining("\n")));
  }

  private void addSurroundings() {
    if (!call.step.windows().kind().equals("GlobalWindow")) {
      call.windows.forEach(window -> add("window", value(call.step.windows(), window)));
    }
    if (call.step.layout() != null) {
      add("clocks", time(call.watermark), time(call.processingTime));
    }
    call.before.state().forEach((id, items) -> items.forEach(item -> addState(id, item)));
    for (DeclaredTimer timer : call.before.timers()) {
      add("timer", argumentsOf(timer));
    }
    for (ViewSpec view : call.step.views()) {
      Encoding encoding = Encodings.of(view.type().coder());
      for (byte[] element : call.views.getOrDefault(view.publisher(), List.of())) {
        add("sideInput", string(DoFnStep.nameOf(view)), value(encoding, element));
      }
    }
  }

  private void addState(String id, StateItem item) {
    StateField field = call.step.state().field(id);
    if (field.keys() == null && field.form() != StateField.Form.ORDERED_LIST) {
      add("state", string(id), value(field.values(), item.value()));
    } else {
      add(
          "state",
          string(id),
          value(Case.headsOf(field), item.head()),
          value(field.values(), item.value()));
    }
  }

  private void addCall() {
    if (call.element != null) {
      if (!call.metadata.equals(Metadata.NONE)) {
        ByteSink metadata = new ByteSink();
        ElementCodec.writeMetadata(call.metadata, metadata);
        lines.add(comment(call.metadata.pane().toString()));
        add("metadata", string(Base64.getEncoder().encodeToString(metadata.toByteArray())));
      }
      add("processElement", value(call.step.elements(), call.element), time(call.timestamp));
      return;
    }
    String key = value(requireNonNull(call.step.state().keys()), requireNonNull(call.key));
    if (call.fired == null) {
      add("expireWindow", key);
    } else {
      add("fireTimer", key, argumentsOf(call.fired));
    }
  }

  private void add(String method, String... arguments) {
    lines.add(".%s(%s)".formatted(method, String.join(", ", arguments)));
  }

  /** A value that has no literal is explained by a comment above its line. */
  private String value(Encoding encoding, byte[] bytes) {
    return java.literal(encoding, bytes)
        .orElseGet(
            () -> {
              lines.add(comment(values.decode(encoding, bytes).toString()));
              return JavaText.encoded(bytes);
            });
  }

  private static String argumentsOf(DeclaredTimer timer) {
    return String.join(
        ", ",
        string(timer.id()),
        string(timer.tag()),
        time(timer.time()),
        time(timer.outputTime()));
  }

  private static String time(long millis) {
    return string(Instant.ofEpochMilli(millis).toString());
  }
}
