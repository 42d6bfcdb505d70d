package dev.strobe.flinktests;

import dev.strobe.flinktests.ScenarioOptions.Stop;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Plays a {@link Script}. Savepoints hold it serialized, so other fields need new fixtures. */
final class ScriptedSource extends UnboundedSource<KV<String, Long>, ScriptedSource.Mark> {
  private static final long serialVersionUID = 1;
  private static final long SETTLE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long FLOWING_NANOS = TimeUnit.MILLISECONDS.toNanos(3);

  /** The first barrier may have passed another split before its watermark did. */
  private static final int SETTLE_BARRIERS = 2;

  private static final int ALL = -1;

  /** The watermark is that before the step. */
  record Step(long watermark, int split, String key, long value, long timestamp)
      implements Serializable {
    private static final int SETTLE = -1;
    private static final int NOTHING = -2;

    static Step settle(long watermark) {
      return new Step(watermark, SETTLE, "", 0, 0);
    }

    static Step nothing(long watermark) {
      return new Step(watermark, NOTHING, "", 0, 0);
    }
  }

  record Mark(int next) implements CheckpointMark {
    @Override
    public void finalizeCheckpoint() {}
  }

  private static final class MarkCoder extends AtomicCoder<Mark> {
    private static final long serialVersionUID = 1;

    @Override
    public void encode(Mark mark, OutputStream out) throws IOException {
      VarIntCoder.of().encode(mark.next(), out);
    }

    @Override
    public Mark decode(InputStream in) throws IOException {
      return new Mark(VarIntCoder.of().decode(in));
    }
  }

  private final String name;
  private final List<Step> steps;
  private final int stop;
  private final int splits;
  private final int split;

  ScriptedSource(String name, List<Step> steps, int stop, int splits) {
    this(name, steps, stop, splits, ALL);
  }

  private ScriptedSource(String name, List<Step> steps, int stop, int splits, int split) {
    this.name = name;
    this.steps = steps;
    this.stop = stop;
    this.splits = splits;
    this.split = split;
  }

  @Override
  public List<ScriptedSource> split(int desired, PipelineOptions options) {
    return split != ALL
        ? List.of(this)
        : IntStream.range(0, splits)
            .mapToObj(each -> new ScriptedSource(name, steps, stop, splits, each))
            .toList();
  }

  @Override
  public UnboundedReader<KV<String, Long>> createReader(
      PipelineOptions options, @Nullable Mark mark) {
    if (split == ALL) {
      throw new IllegalStateException("The source " + name + " was not split.");
    }
    return new Reader(options, mark == null ? 0 : mark.next());
  }

  @Override
  public Coder<Mark> getCheckpointMarkCoder() {
    return new MarkCoder();
  }

  @Override
  public Coder<KV<String, Long>> getOutputCoder() {
    return KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of());
  }

  private final class Reader extends UnboundedReader<KV<String, Long>> {
    private final RunFolder run;
    private final Stop atStop;
    private final boolean onStrobe;
    private int next;
    private Step current;
    private boolean started;
    private boolean signalled;
    private boolean watermarkRead;
    private long waitingSince;
    private int barriersToWait;

    Reader(PipelineOptions options, int next) {
      this.run = RunFolder.of(options);
      this.atStop = options.as(ScenarioOptions.class).getStop();
      this.onStrobe = options.getRunner().getSimpleName().equals("StrobeRunner");
      this.next = next;
    }

    @Override
    public boolean start() {
      // Other splits may still wait where this one has been before the move.
      for (int i = 0; i < next; i++) {
        if (steps.get(i).split() == Step.SETTLE) {
          run.signal(meeting(i, split));
        }
      }
      return advance();
    }

    @Override
    public boolean advance() {
      started = started || run.signalled(RunFolder.STARTED);
      while (started && next < steps.size()) {
        Step step = steps.get(next);
        if ((next == stop && !passStop()) || (step.split() == Step.SETTLE && !settled())) {
          return false;
        }
        next++;
        watermarkRead = false;
        if (step.split() == split) {
          current = step;
          if (atStop == Stop.FLOWING && next > stop) {
            LockSupport.parkNanos(FLOWING_NANOS);
          }
          return true;
        }
      }
      return false;
    }

    private boolean passStop() {
      if (atStop != Stop.NEVER && !signalled && (watermarkRead || atStop == Stop.FLOWING)) {
        signalled = true;
        run.reachStop(name + split);
      }
      return atStop == Stop.NEVER || (atStop == Stop.FLOWING && run.allAtStop());
    }

    private boolean settled() {
      if (waitingSince == 0) {
        if (watermarkRead) {
          run.signal(meeting(next, split));
        }
        if (IntStream.range(0, splits).allMatch(each -> run.signalled(meeting(next, each)))) {
          waitingSince = System.nanoTime();
          // On a busy machine, only barriers show that the other tasks have caught up.
          barriersToWait = onStrobe ? SETTLE_BARRIERS : 0;
        }
        return false;
      }
      if (barriersToWait > 0 || System.nanoTime() - waitingSince < SETTLE_NANOS) {
        return false;
      }
      waitingSince = 0;
      return true;
    }

    private String meeting(int step, int ofSplit) {
      return name + ofSplit + "-at-" + step;
    }

    @Override
    public Instant getWatermark() {
      if (!started && name.equals(Script.MUTE)) {
        return BoundedWindow.TIMESTAMP_MIN_VALUE;
      }
      watermarkRead = true;
      if (next == steps.size() && atStop == Stop.NEVER) {
        return BoundedWindow.TIMESTAMP_MAX_VALUE;
      }
      return Instant.ofEpochMilli(steps.get(Math.min(next, steps.size() - 1)).watermark());
    }

    @Override
    public KV<String, Long> getCurrent() {
      return KV.of(current.key(), current.value());
    }

    @Override
    public Instant getCurrentTimestamp() {
      return Instant.ofEpochMilli(current.timestamp());
    }

    @Override
    public CheckpointMark getCheckpointMark() {
      barriersToWait = Math.max(0, barriersToWait - 1);
      return new Mark(next);
    }

    @Override
    public ScriptedSource getCurrentSource() {
      return ScriptedSource.this;
    }

    @Override
    public void close() {}
  }
}
