package dev.strobe.flinktests.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strobe.flinktests.ScenarioOptions;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.DelegateCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;
import org.apache.beam.sdk.options.PipelineOptions;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** A source with record ids and a password, which delivers two records again after the move. */
final class QueueSource extends UnboundedSource<Long, QueueSource.Mark> {
  private static final long serialVersionUID = 1;
  private static final int REDELIVERED = 2;

  record Mark(long next, String password) implements CheckpointMark {
    @Override
    public void finalizeCheckpoint() {}
  }

  private final String topic;
  private final String password;

  QueueSource(String topic, String password) {
    this.topic = topic;
    this.password = password;
  }

  @Override
  public List<QueueSource> split(int desired, PipelineOptions options) {
    return List.of(this);
  }

  @Override
  public boolean requiresDeduping() {
    return true;
  }

  @Override
  public Coder<Mark> getCheckpointMarkCoder() {
    return DelegateCoder.of(
        StringUtf8Coder.of(),
        mark -> mark.next() + " " + mark.password(),
        text -> new Mark(Long.parseLong(text.split(" ", 2)[0]), text.split(" ", 2)[1]));
  }

  @Override
  public Coder<Long> getOutputCoder() {
    return VarLongCoder.of();
  }

  @Override
  public UnboundedReader<Long> createReader(PipelineOptions options, @Nullable Mark mark) {
    boolean moved = options.as(ScenarioOptions.class).getStop() == ScenarioOptions.Stop.NEVER;
    if (moved
        && !(mark != null && mark.password().equals(password) && password.startsWith("new"))) {
      throw new IllegalStateException("The mark is missing, or the password is the old one");
    }
    return new UnboundedReader<>() {
      private long next = mark == null ? 0 : mark.next() - (moved ? REDELIVERED : 0);

      @Override
      public boolean start() {
        return advance();
      }

      @Override
      public boolean advance() {
        boolean more = next < (moved ? SourceKinds.END : SourceKinds.PAUSE);
        next += more ? 1 : 0;
        return more;
      }

      @Override
      public Long getCurrent() {
        return next - 1;
      }

      @Override
      public byte[] getCurrentRecordId() {
        return (topic + getCurrent()).getBytes(UTF_8);
      }

      @Override
      public Instant getCurrentTimestamp() {
        return Instant.ofEpochMilli(getCurrent());
      }

      @Override
      public Instant getWatermark() {
        return Instant.ofEpochMilli(0);
      }

      @Override
      public Mark getCheckpointMark() {
        return new Mark(next, password);
      }

      @Override
      public QueueSource getCurrentSource() {
        return QueueSource.this;
      }

      @Override
      public void close() {}
    };
  }
}
