package dev.strobe.operators.source;

import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;

class ImpliedWatermarksTest {
  /** What a reader says of its watermark before it starts. */
  private enum Answer {
    MARK,
    CLOCK,
    END,
    NONE
  }

  private record Mark(long watermark) implements UnboundedSource.CheckpointMark, Serializable {
    @Override
    public void finalizeCheckpoint() {}
  }

  @Test
  void takesTheWatermarkThatAReaderHasFromItsMark() throws IOException {
    assertThat(implied(Answer.MARK)).isEqualTo(5000);
  }

  @Test
  void takesNoOtherAnswer() throws IOException {
    assertThat(List.of(implied(Answer.CLOCK), implied(Answer.END), implied(Answer.NONE)))
        .containsOnly(START_OF_TIME);
  }

  private static long implied(Answer answer) throws IOException {
    Source source = new Source(answer);
    SplitCodec codec = new SplitCodec("Read", source);
    UnboundedSplit split =
        UnboundedSplit.unstarted(0, START_OF_TIME, codec.encode(source))
            .at(new Mark(5000), codec.forMarks(source));
    UnboundedSpec spec =
        new UnboundedSpec("Read", new StoredSplits(source, codec), false, false, null, null);
    return ImpliedWatermarks.of(spec, split.encode(), PipelineOptionsFactory.create());
  }

  private static final class Source extends UnboundedSource<Void, Mark> {
    private final Answer answer;
    private long clock = 9000;

    Source(Answer answer) {
      this.answer = answer;
    }

    @Override
    public List<Source> split(int splits, PipelineOptions options) {
      return List.of(this);
    }

    @Override
    public Coder<Mark> getCheckpointMarkCoder() {
      return SerializableCoder.of(Mark.class);
    }

    @Override
    public UnboundedReader<Void> createReader(PipelineOptions options, Mark mark) {
      return new UnboundedReader<>() {
        @Override
        public Instant getWatermark() {
          return switch (answer) {
            case MARK -> Instant.ofEpochMilli(mark == null ? 0 : mark.watermark());
            case CLOCK -> Instant.ofEpochMilli(clock++);
            case END -> BoundedWindow.TIMESTAMP_MAX_VALUE;
            case NONE -> throw new IllegalStateException("Not started");
          };
        }

        @Override
        public boolean start() {
          throw new AssertionError("An import must not read");
        }

        @Override
        public boolean advance() {
          return start();
        }

        @Override
        public Void getCurrent() {
          return null;
        }

        @Override
        public Instant getCurrentTimestamp() {
          return Instant.EPOCH;
        }

        @Override
        public CheckpointMark getCheckpointMark() {
          return mark;
        }

        @Override
        public Source getCurrentSource() {
          return Source.this;
        }

        @Override
        public void close() {}
      };
    }
  }
}
