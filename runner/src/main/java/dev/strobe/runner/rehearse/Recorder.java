package dev.strobe.runner.rehearse;

import dev.strobe.execution.operator.Clock;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.layout.Encodings;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Makes a {@link Recording}. All tasks share it. */
final class Recorder {
  /** Completes at the limit. Nothing is recorded after that. */
  final CompletableFuture<Boolean> full = new CompletableFuture<>();

  private final Path folder;
  private final Recording.Limit limit;
  private final List<TrackWriter> tracks = new ArrayList<>();
  private long startMillis = Clock.SYSTEM.millis();
  private long startTicks = Clock.SYSTEM.ticks();
  private long records;

  Recorder(Path folder, Recording.Limit limit) {
    this.folder = folder;
    this.limit = limit;
  }

  /** Returns a step to put behind the port, in the same stage. */
  OperatorFactory track(String step, int port, ElementType<Object> type) throws IOException {
    TrackWriter track = new TrackWriter(step, port, type, folder.resolve("track-" + tracks.size()));
    tracks.add(track);
    return track::open;
  }

  /** Call it once the job has ended. */
  synchronized Recording finish() throws IOException {
    List<Recording.Track> written = new ArrayList<>();
    for (TrackWriter track : tracks) {
      track.out.close();
      written.add(
          new Recording.Track(
              track.step,
              track.port,
              Encodings.of(track.type.coder()),
              track.tasks,
              track.file.toString()));
    }
    return new Recording(startMillis, slice() + 1, records, written);
  }

  private int slice() {
    long millis = Math.min(limit.millis(), Clock.SYSTEM.ticks() - startTicks);
    return (int) (millis / Recording.SLICE_MILLIS);
  }

  /** The time runs from the first task, since restoring the reads may take long. */
  private void start() {
    if (tracks.stream().allMatch(track -> track.tasks == 0)) {
      startMillis = Clock.SYSTEM.millis();
      startTicks = Clock.SYSTEM.ticks();
      var unused = full.completeOnTimeout(true, limit.millis(), TimeUnit.MILLISECONDS);
    }
  }

  private final class TrackWriter {
    private final String step;
    private final int port;
    private final ElementType<Object> type;
    private final Path file;
    private final DataOutputStream out;
    private int tasks;

    TrackWriter(String step, int port, ElementType<Object> type, Path file) throws IOException {
      this.step = step;
      this.port = port;
      this.type = type;
      this.file = file;
      // Unlike a channel, this stream survives the interrupt that ends the job.
      this.out =
          new DataOutputStream(new BufferedOutputStream(new FileOutputStream(file.toFile())));
    }

    Operator open(OperatorContext context) {
      synchronized (Recorder.this) {
        start();
        tasks = Math.max(tasks, context.partition() + 1);
      }
      ElementCodec<Object> codec = new ElementCodec<>(type);
      ByteSink event = new ByteSink();
      return new Inert() {
        private long watermark = Long.MIN_VALUE;

        @Override
        public void accept(Element<Object> element) {
          codec.write(element, event.reset());
          write(Recording.ELEMENT, 0, event);
        }

        @Override
        public boolean work() {
          if (context.time().inputWatermark() > watermark) {
            watermark = context.time().inputWatermark();
            write(context.partition(), watermark, event);
          }
          return false;
        }
      };
    }

    private void write(int task, long watermark, ByteSink element) {
      synchronized (Recorder.this) {
        if (full.isDone()) {
          return;
        }
        try {
          out.writeInt(slice());
          out.writeInt(task);
          if (task != Recording.ELEMENT) {
            out.writeLong(watermark);
            return;
          }
          out.writeInt(element.size());
          out.write(element.array(), 0, element.size());
        } catch (IOException e) {
          throw new UncheckedIOException("Cannot record the input in " + file, e);
        }
        if (++records >= limit.records()) {
          full.complete(true);
        }
      }
    }
  }
}
