package dev.strobe.execution.epoch;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.strobe.execution.operator.StateSampler;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Scale;
import dev.strobe.execution.plan.ScaleOverride;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.plan.StepName;
import dev.strobe.execution.task.StepProgress;
import dev.strobe.execution.task.StepReport;
import dev.strobe.state.KeyGroupRange;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The engine's part of a commit: each stateful step's layout, watermarks and splits.
 *
 * <pre>
 * int version (2), int key groups, long virtual time, boolean draining,
 * byte flags (not in version 1): 1 if it has ended, plus 2 if it has a scale,
 * only if it has a scale, first as set and then as in the options:
 *   int parallelism (0 for none), byte mode (0 for none, 1 for real-time, 2 for micro-batch)
 * int renames, and for each: bytes old name, bytes new name (both UTF-8)
 * int steps, and for each step:
 *   bytes name, bytes layout (both UTF-8)
 *   int segments of its name, and for each: bytes kind, bytes text (not in version 1)
 *   int tasks, and for each: int first key group, int end key group, long input watermark,
 *     long output watermark
 *   int splits, and for each: bytes
 *   int samples, and for each: bytes part (UTF-8), bytes (not in version 1)
 * only if it has an origin: bytes location, bytes digest (both UTF-8)
 * </pre>
 *
 * Numbers are big-endian, and "bytes" is an int length with that many bytes. The commit file adds
 * the checksum.
 *
 * @param draining whether a drain had begun, even if some sources had not yet stopped
 * @param ended whether the job has done all its work, and has reported that. See {@link JobEnd}.
 * @param origin null unless the job's first state was imported
 */
public record JobRecord(
    long virtualTime,
    boolean draining,
    boolean ended,
    Map<String, String> renames,
    Map<String, SavedStep> steps,
    @Nullable Origin origin,
    ScaleOverride scale) {
  /** The record of a job that has yet to start. */
  public static final JobRecord EMPTY = new JobRecord(0, false, false, Map.of(), Map.of(), null);

  private static final int VERSION = 2;
  private static final int ENDED = 1;
  private static final int SCALED = 2;

  /** The record of a job that runs as its options say. */
  public JobRecord(
      long virtualTime,
      boolean draining,
      boolean ended,
      Map<String, String> renames,
      Map<String, SavedStep> steps,
      @Nullable Origin origin) {
    this(virtualTime, draining, ended, renames, steps, origin, ScaleOverride.NONE);
  }

  /** Another runner's savepoint, by its place at the time of the import and by its content. */
  public record Origin(String location, String digest) {}

  /**
   * What all tasks saved for one step. The samples come from a {@link StateSampler}.
   *
   * @param path has no segments in version 1
   */
  public record SavedStep(
      String layout,
      StepName path,
      List<StepProgress> progress,
      List<byte[]> splits,
      Map<String, byte[]> samples) {
    private static SavedStep empty(String layout, StepName path) {
      return new SavedStep(layout, path, new ArrayList<>(), new ArrayList<>(), new TreeMap<>());
    }

    /** Whether the step has emitted all of its output. */
    public boolean isComplete() {
      return !progress.isEmpty()
          && progress.stream().allMatch(task -> task.outputWatermark() >= END_OF_TIME);
    }
  }

  /** Whether every step that has run has reached the end of time. */
  public boolean isComplete() {
    List<SavedStep> started =
        steps.values().stream().filter(step -> !step.progress().isEmpty()).toList();
    return !started.isEmpty() && started.stream().allMatch(SavedStep::isComplete);
  }

  static JobRecord of(
      Plan plan,
      long virtualTime,
      boolean draining,
      @Nullable Origin origin,
      List<StepReport> reports) {
    Map<String, SavedStep> steps = new LinkedHashMap<>();
    for (Step step : plan.steps()) {
      String layout = step.stateLayout();
      if (layout != null) {
        steps.put(step.name(), SavedStep.empty(layout, step.path()));
      }
    }
    for (StepReport report : reports) {
      SavedStep saved = steps.get(report.name());
      if (saved != null) {
        saved.progress().add(report.progress());
        saved.splits().addAll(report.splits());
        report.samples().forEach(saved.samples()::putIfAbsent);
      }
    }
    return new JobRecord(virtualTime, draining, false, plan.renames(), steps, origin, plan.scale());
  }

  public JobRecord withSteps(Map<String, String> newRenames, Map<String, SavedStep> newSteps) {
    return new JobRecord(virtualTime, draining, ended, newRenames, newSteps, origin, scale);
  }

  public JobRecord withOrigin(@Nullable Origin newOrigin) {
    return new JobRecord(virtualTime, draining, ended, renames, steps, newOrigin, scale);
  }

  JobRecord asEnded() {
    return new JobRecord(virtualTime, draining, true, renames, steps, origin, scale);
  }

  public byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      writeTo(new DataOutputStream(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private void writeTo(DataOutputStream out) throws IOException {
    out.writeInt(VERSION);
    out.writeInt(Plan.KEY_GROUPS);
    out.writeLong(virtualTime);
    out.writeBoolean(draining);
    out.writeByte((ended ? ENDED : 0) | (scale.isEmpty() ? 0 : SCALED));
    if (!scale.isEmpty()) {
      writeScale(out, scale.set());
      writeScale(out, scale.options());
    }
    out.writeInt(renames.size());
    for (Map.Entry<String, String> rename : renames.entrySet()) {
      writeText(out, rename.getKey());
      writeText(out, rename.getValue());
    }
    out.writeInt(steps.size());
    for (Map.Entry<String, SavedStep> entry : steps.entrySet()) {
      SavedStep step = entry.getValue();
      writeText(out, entry.getKey());
      writeText(out, step.layout());
      out.writeInt(step.path().segments().size());
      for (StepName.Segment segment : step.path().segments()) {
        writeText(out, segment.kind().name());
        writeText(out, segment.text());
      }
      out.writeInt(step.progress().size());
      for (StepProgress progress : step.progress()) {
        out.writeInt(progress.keyGroups().start());
        out.writeInt(progress.keyGroups().end());
        out.writeLong(progress.inputWatermark());
        out.writeLong(progress.outputWatermark());
      }
      out.writeInt(step.splits().size());
      for (byte[] split : step.splits()) {
        writeBytes(out, split);
      }
      out.writeInt(step.samples().size());
      for (Map.Entry<String, byte[]> sample : step.samples().entrySet()) {
        writeText(out, sample.getKey());
        writeBytes(out, sample.getValue());
      }
    }
    if (origin != null) {
      writeText(out, origin.location());
      writeText(out, origin.digest());
    }
  }

  public static JobRecord decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    int version = in.getInt();
    if (version > VERSION || in.getInt() != Plan.KEY_GROUPS) {
      throw new IllegalArgumentException(
          "The checkpoint was written by a newer version of Strobe. Resume it with that version.");
    }
    long virtualTime = in.getLong();
    boolean draining = in.get() != 0;
    int flags = version > 1 ? in.get() : 0;
    boolean ended = (flags & ENDED) != 0;
    ScaleOverride scale =
        (flags & SCALED) == 0
            ? ScaleOverride.NONE
            : new ScaleOverride(readScale(in), readScale(in));
    Map<String, String> renames = new LinkedHashMap<>();
    for (int i = in.getInt(); i > 0; i--) {
      renames.put(readText(in), readText(in));
    }
    Map<String, SavedStep> steps = new LinkedHashMap<>();
    for (int i = in.getInt(); i > 0; i--) {
      String name = readText(in);
      String layout = readText(in);
      List<StepName.Segment> path = new ArrayList<>();
      for (int j = version > 1 ? in.getInt() : 0; j > 0; j--) {
        path.add(new StepName.Segment(StepName.Kind.valueOf(readText(in)), readText(in)));
      }
      SavedStep step = SavedStep.empty(layout, new StepName(path));
      for (int j = in.getInt(); j > 0; j--) {
        KeyGroupRange keyGroups = new KeyGroupRange(in.getInt(), in.getInt());
        step.progress().add(new StepProgress(keyGroups, in.getLong(), in.getLong()));
      }
      for (int j = in.getInt(); j > 0; j--) {
        step.splits().add(readBytes(in));
      }
      for (int j = version > 1 ? in.getInt() : 0; j > 0; j--) {
        step.samples().put(readText(in), readBytes(in));
      }
      steps.put(name, step);
    }
    Origin origin = in.hasRemaining() ? new Origin(readText(in), readText(in)) : null;
    return new JobRecord(virtualTime, draining, ended, renames, steps, origin, scale);
  }

  private static void writeScale(DataOutputStream out, Scale scale) throws IOException {
    Boolean realTime = scale.realTime();
    out.writeInt(requireNonNullElse(scale.parallelism(), 0));
    out.writeByte(realTime == null ? 0 : realTime ? 1 : 2);
  }

  private static Scale readScale(ByteBuffer in) {
    int parallelism = in.getInt();
    byte mode = in.get();
    return new Scale(parallelism == 0 ? null : parallelism, mode == 0 ? null : mode == 1);
  }

  private static void writeText(DataOutputStream out, String text) throws IOException {
    writeBytes(out, text.getBytes(UTF_8));
  }

  private static String readText(ByteBuffer in) {
    return new String(readBytes(in), UTF_8);
  }

  private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static byte[] readBytes(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }
}
