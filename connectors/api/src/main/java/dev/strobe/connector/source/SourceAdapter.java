package dev.strobe.connector.source;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;
import org.apache.beam.sdk.io.UnboundedSource.UnboundedReader;
import org.jspecify.annotations.Nullable;

/**
 * Splits one unbounded source anew at each start, and opens a reader for each split.
 *
 * <h2>Order of calls</h2>
 *
 * <ol>
 *   <li>{@link #validate}, once, before the job starts.
 *   <li>{@link #split}, in the process that starts the job, with the splits of the last commit.
 *   <li>{@link #createReader} for each of the new splits, each in a task of its own.
 *   <li>Each reader is used as Beam describes. Its mark is taken for each commit, and finalized
 *       once that commit is durable.
 * </ol>
 *
 * <h2>Threads</h2>
 *
 * <p>Tasks call the adapter at the same time, and on a cluster they call serialized copies of it.
 * So keep it immutable, and pass what {@code split} has found to the readers in their marks or
 * through {@link SourceContext#shared}. A reader is called only by its task's thread. While it
 * blocks no commit can end, so give slow work to {@link TaskContext#blockingExecutor}.
 *
 * <h2>What is stored</h2>
 *
 * <p>A commit holds each split's watermark, its mark as {@link #markCoder} encodes it, and the
 * mark's {@code toString()}, which {@code strobe inspect} shows. It holds neither the source nor
 * the adapter, and no change to the source's settings is refused. So a mark must say which input it
 * stands for, and must hold no secret.
 *
 * <h2>Failures</h2>
 *
 * <p>An exception from {@code split}, {@code createReader} or a reader fails the attempt. All
 * readers are closed, and as long as the job may restart, it goes on with step 2 from the last
 * commit. What was read since is read again. Throw {@link
 * dev.strobe.connector.NonRetryableException} to end the job at once.
 *
 * @param <MarkT> the position of one split in each part of the input that it reads
 */
public interface SourceAdapter<MarkT extends CheckpointMark> extends Serializable {
  /** Throws if the source cannot run here, say with a library of the wrong version. */
  default void validate() {}

  /**
   * Returns the coder for marks. It must read what every earlier version of it has written. Each
   * mark is stored on its own, so the coder may read to the end of its stream.
   */
  Coder<MarkT> markCoder();

  /**
   * Converts a mark of the source's own reader, from a checkpoint that was written without this
   * adapter. It must not connect to anything.
   */
  MarkT importMark(CheckpointMark own) throws IOException;

  /**
   * Converts a whole split from such a checkpoint. Override it if the source's own mark does not
   * say all that the split reads. It must not connect to anything.
   *
   * @param split decodes the source that the source's own {@code split} returned
   * @param own null if the split had not been started
   */
  default @Nullable MarkT importSplit(
      Supplier<UnboundedSource<?, ?>> split, @Nullable CheckpointMark own) throws IOException {
    return own == null ? null : importMark(own);
  }

  /**
   * Whether the source's settings select any of the input that a mark stands for. Splits that
   * another runner has saved are refused if this is false for all. It must not connect to anything.
   */
  default boolean selects(MarkT mark) {
    return true;
  }

  /**
   * The watermark that a reader had reached at this mark, in milliseconds, if the mark tells. A job
   * that takes over another runner's splits starts from it. It must not connect to anything.
   */
  default long watermarkOf(MarkT mark) {
    return Long.MIN_VALUE;
  }

  /**
   * Divides the input as it is now, and gives each part the position that it had in the saved
   * splits. It may block. Report input that is lost to {@link SourceContext#gaps}.
   *
   * <p>A new split's watermark should be the least of those of the saved splits that it goes on
   * from. A later one would make its records late.
   *
   * @param saved the splits of the last commit, or none if the source has not been read yet
   * @param parallelism the job's parallelism, which is a hint: each split gets a task
   */
  List<SourceSplit<MarkT>> split(
      List<SourceSplit<MarkT>> saved, int parallelism, SourceContext context) throws Exception;

  /**
   * Returns a reader that has not been started, and that goes on from the split's mark. Its marks
   * must be of {@code MarkT}, and its records those of the source.
   *
   * <p>A reader's {@code getWatermark()} is called every few milliseconds, even without records,
   * which makes it the place to look for changes in the input.
   */
  UnboundedReader<?> createReader(SourceSplit<MarkT> split, ReaderContext context)
      throws IOException;

  /**
   * Makes a parser, if the readers call {@link ReaderContext#reject}. It is called at the first
   * need, and may connect.
   */
  default Optional<RecordParser> newParser() {
    return Optional.empty();
  }

  /**
   * Whether a reader reports its backlog as unknown when it is really empty. If so, Strobe shows a
   * backlog of 0 while records keep arriving and the reader keeps catching up with them.
   */
  default boolean hidesAnEmptyBacklog() {
    return false;
  }

  /**
   * Says where a record is in the input, as in "payments-3 at offset 17", or returns null. The text
   * names the record in logs when it makes a DoFn fail, so it must hold none of its contents.
   */
  default @Nullable String positionOf(Object record) {
    return null;
  }

  /**
   * Prepares the source to be read beside a running job, by {@code strobe rehearse}, which
   * finalizes no mark. It may change the source's settings. By default the rehearsal is refused.
   *
   * @return whether the running job will then notice nothing
   */
  default boolean makePassive() {
    return false;
  }

  /**
   * An adapter that can tell where the input ends at the job's start. Only such a source may be
   * read with {@code --availableNow}.
   */
  interface WithEnds<MarkT extends CheckpointMark> extends SourceAdapter<MarkT> {
    /**
     * Returns what the split has yet to read. It is called after {@link #createReader}, and only if
     * {@link SourceContext#availableNow} is true. Find the ends in {@link #split}, and keep them in
     * {@link SourceContext#shared}, so that a restart stops at the same records.
     *
     * @param reader the split's reader, for an input whose end shows only as it is read
     */
    AvailableInput availableInput(
        SourceSplit<MarkT> split, UnboundedReader<?> reader, SourceContext context)
        throws IOException;
  }
}
