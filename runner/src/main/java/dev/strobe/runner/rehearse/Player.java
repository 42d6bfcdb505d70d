package dev.strobe.runner.rehearse;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.START_OF_TIME;

import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.element.ElementType;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Stands in for a read, and plays its tracks as a TestStream would: one slice at a time, once the
 * slice before has had all its effects.
 */
final class Player extends Inert {
  /** A track, with what turns its values into those of this version's coder. */
  record Cue(Recording.Track track, ElementType<Object> type, UnaryOperator<byte[]> conversion) {}

  /** Moves processing time from slice to slice, and says when the last has had its effects. */
  record Pacer(Recording recording, OperatorContext context, Runnable atEnd) implements Operator {
    @Override
    public void endEpoch(Barrier barrier) {
      if (barrier.settled() && sliceAt(barrier, recording) < recording.slices()) {
        context.epochs().advanceVirtualTime(Recording.SLICE_MILLIS);
      } else if (barrier.settled()) {
        atEnd.run();
      }
    }

    @Override
    public long wakeUpAt() {
      return context.time().clock().ticks();
    }

    @Override
    public long eventTimeHold() {
      return START_OF_TIME;
    }
  }

  private final Recording recording;
  private final List<TrackReader> readers = new ArrayList<>();

  Player(Recording recording, List<Cue> cues, OperatorContext context) throws IOException {
    this.recording = recording;
    for (Cue cue : cues) {
      readers.add(new TrackReader(cue, context.output(cue.track().port())));
    }
  }

  private static long sliceAt(Barrier barrier, Recording recording) {
    return (barrier.virtualTime() - recording.startMillis()) / Recording.SLICE_MILLIS;
  }

  @Override
  public void endEpoch(Barrier barrier) throws IOException {
    if (barrier.settled()) {
      for (TrackReader reader : readers) {
        reader.playThrough(sliceAt(barrier, recording));
      }
    }
  }

  @Override
  public long eventTimeHold() {
    return readers.stream()
        .flatMapToLong(reader -> Arrays.stream(reader.watermarks))
        .min()
        .orElse(END_OF_TIME);
  }

  @Override
  public void close() throws IOException {
    for (TrackReader reader : readers) {
      reader.in.close();
    }
  }

  private static final class TrackReader {
    private final Cue cue;
    private final Receiver<Element<Object>> output;
    private final ElementCodec<Object> codec;
    private final ByteSink converted = new ByteSink();
    private final DataInputStream in;
    private final long[] watermarks;
    private long nextSlice;

    TrackReader(Cue cue, Receiver<Element<Object>> output) throws IOException {
      this.cue = cue;
      this.output = output;
      this.codec = new ElementCodec<>(cue.type());
      this.in =
          new DataInputStream(new BufferedInputStream(new FileInputStream(cue.track().file())));
      this.watermarks = new long[Math.max(1, cue.track().tasks())];
      Arrays.fill(watermarks, START_OF_TIME);
      this.nextSlice = readSlice();
    }

    private long readSlice() throws IOException {
      return in.available() > 0 ? in.readInt() : Long.MAX_VALUE;
    }

    void playThrough(long slice) throws IOException {
      for (; nextSlice <= slice; nextSlice = readSlice()) {
        int task = in.readInt();
        if (task == Recording.ELEMENT) {
          ByteSource recorded = new ByteSource(in.readNBytes(in.readInt()));
          codec.copy(recorded, cue.conversion(), converted.reset());
          output.accept(codec.read(new ByteSource(converted.toByteArray())));
        } else {
          watermarks[task] = in.readLong();
        }
      }
    }
  }
}
