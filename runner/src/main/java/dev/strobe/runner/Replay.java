package dev.strobe.runner;

import static java.util.Objects.requireNonNull;

import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.layout.TimerIds;
import dev.strobe.operators.stored.DeclaredTimer;
import dev.strobe.operators.view.ViewSpec;
import dev.strobe.runner.replay.Case;
import dev.strobe.runner.replay.DoFnStep;
import dev.strobe.runner.replay.JobCapture;
import dev.strobe.runner.upgrade.PlannedJob;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.state.TimeDomain;
import org.jspecify.annotations.Nullable;

/**
 * Makes one call to a DoFn of a job, in a test. {@code strobe replay --junit} writes such tests.
 *
 * <pre>{@code
 * List<Object> outputs =
 *     Replay.of("Count", () -> MyJob.main(new String[] {"--runner=StrobeRunner"}))
 *         .state("total", 41L)
 *         .processElement(KV.of("alice", 1L), "2027-01-01T12:00:00Z");
 * }</pre>
 *
 * <p>A value is an object that its coder takes, or else {@link #encoded}. In place of an object
 * with a Beam schema, give a map by field name. Times are in ISO 8601. The DoFn goes through setup,
 * one bundle and teardown, and its own side effects do happen.
 */
public final class Replay {
  /** Code that builds a pipeline and runs it on {@link StrobeRunner}, such as a main method. */
  public interface Job {
    void run() throws Exception;
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Encoded(byte[] bytes) {}

  private final Case call;

  private Replay(Case call) {
    this.call = call;
  }

  /**
   * Takes the DoFn of a transform from a job. The job runs on a daemon thread as far as {@code
   * Pipeline.run()}, and stays there.
   */
  public static Replay of(String transform, Job job) {
    PlannedJob planned =
        JobCapture.of(
            () -> {
              job.run();
              return job;
            });
    return new Replay(new Case(DoFnStep.find(planned, transform)));
  }

  /** Stands for a value, as the Base64 of what its coder writes. The pieces are joined. */
  public static Object encoded(String... base64) {
    return new Encoded(Base64.getDecoder().decode(String.join("", base64)));
  }

  /** Adds a window of the call. The default is the global window. */
  public Replay window(Object window) {
    call.windows.add(encode(window, call.step.windows()));
    return this;
  }

  /** Sets the input watermark and the processing time that the DoFn's timers see. */
  public Replay clocks(String watermark, String processingTime) {
    call.watermark = millisOf(watermark);
    call.processingTime = millisOf(processingTime);
    return this;
  }

  /** Sets the element's pane, and what else Beam keeps with it, as Strobe has encoded them. */
  public Replay metadata(String base64) {
    call.metadata = ElementCodec.readMetadata(new ByteSource(Base64.getDecoder().decode(base64)));
    return this;
  }

  /** Sets a value or an accumulator, or adds to a bag or a set. */
  public Replay state(String id, @Nullable Object value) {
    return add(id, StateItem.of(encode(value, fieldOf(id).values())));
  }

  /** Adds to a map or a multimap, or to an ordered list, whose key is a Joda {@code Instant}. */
  public Replay state(String id, @Nullable Object key, @Nullable Object value) {
    StateField field = fieldOf(id);
    return add(id, new StateItem(encode(key, Case.headsOf(field)), encode(value, field.values())));
  }

  /** Adds a timer that is set. The tag is null unless the id is that of a timer family. */
  public Replay timer(String id, @Nullable String tag, String time, String outputTime) {
    call.before.timers().add(timerOf(id, tag, time, outputTime));
    return this;
  }

  /**
   * Adds an element to the collection behind a side input, which has its name in {@code strobe
   * explain}.
   */
  public Replay sideInput(String name, @Nullable Object element) {
    List<ViewSpec> views = call.step.views();
    ViewSpec view =
        views.stream()
            .filter(each -> DoFnStep.nameOf(each).equals(name))
            .findAny()
            .orElseThrow(
                () -> unknown("side input", name, views.stream().map(DoFnStep::nameOf).toList()));
    call.views
        .computeIfAbsent(view.publisher(), unused -> new ArrayList<>())
        .add(encode(element, Encodings.of(view.type().coder())));
    return this;
  }

  /**
   * Calls {@code @ProcessElement}. Returns the outputs of all tags, or throws what the DoFn does.
   */
  public List<@Nullable Object> processElement(@Nullable Object element, String timestamp)
      throws Exception {
    call.element = encode(element, call.step.elements());
    call.timestamp = millisOf(timestamp);
    return run();
  }

  /**
   * Calls {@code @OnTimer} or {@code @OnTimerFamily}, and answers as {@link #processElement} does.
   */
  public List<@Nullable Object> fireTimer(
      @Nullable Object key, String id, @Nullable String tag, String time, String outputTime)
      throws Exception {
    call.fired = timerOf(id, tag, time, outputTime);
    return runFor(key);
  }

  /** Calls {@code @OnWindowExpiration}, and answers as {@link #processElement} does. */
  public List<@Nullable Object> expireWindow(@Nullable Object key) throws Exception {
    call.fired = null;
    return runFor(key);
  }

  private List<@Nullable Object> runFor(@Nullable Object key) throws Exception {
    call.element = null;
    call.key = encode(key, requireNonNull(call.step.state().keys()));
    return run();
  }

  private List<@Nullable Object> run() throws Exception {
    Case.Outcome outcome = call.run();
    if (outcome.thrown() instanceof Error error) {
      throw error;
    } else if (outcome.thrown() != null) {
      throw outcome.thrown() instanceof Exception exception
          ? exception
          : new Exception(outcome.thrown());
    }
    return outcome.outputs().stream()
        .<@Nullable Object>map(output -> output.element().getValue())
        .toList();
  }

  private Replay add(String id, StateItem item) {
    call.before.state().computeIfAbsent(id, unused -> new ArrayList<>()).add(item);
    return this;
  }

  private StateField fieldOf(String id) {
    Map<String, StateField> fields = call.step.state().slots();
    return Optional.ofNullable(fields.get(id))
        .orElseThrow(() -> unknown("state", id, List.copyOf(fields.keySet())));
  }

  private DeclaredTimer timerOf(String id, @Nullable String tag, String time, String outputTime) {
    Map<String, TimeDomain> timers = call.step.state().timers();
    TimeDomain domain = timers.get(TimerIds.stored(id, tag != null));
    if (domain == null) {
      throw unknown(
          tag == null ? "timer" : "timer family",
          id,
          timers.keySet().stream().map(TimerIds::declared).toList());
    }
    return new DeclaredTimer(id, tag, domain, millisOf(time), millisOf(outputTime));
  }

  private static IllegalArgumentException unknown(String noun, String name, List<String> known) {
    return new IllegalArgumentException(
        "The DoFn has no %s \"%s\". It has %s.".formatted(noun, name, known));
  }

  private static long millisOf(String time) {
    return Instant.parse(time).toEpochMilli();
  }

  @SuppressWarnings("NullAway") // A coder that allows null is given it.
  private static byte[] encode(@Nullable Object value, Encoding encoding) {
    return value instanceof Encoded encoded
        ? encoded.bytes()
        : Codec.of(encoding.<@Nullable Object>toCoder()).toBytes(value);
  }
}
