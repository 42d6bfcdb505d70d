package dev.strobe.connector.source.splittable;

import dev.strobe.connector.source.TaskContext;
import java.io.Serializable;
import org.apache.beam.sdk.transforms.DoFn;

/**
 * Finds the parts of the input, such as partitions, that appear after a splittable DoFn has been
 * told what to read. Each part must have one element and one restriction, and the state of the
 * DoFn's watermark estimator must be an {@code Instant}.
 *
 * <p>The DoFn takes elements from upstream only until its input watermark first moves. Once all
 * tasks have committed theirs, one task opens a {@link Search}, which from then on is the only way
 * to new parts. Nothing of the finder is stored: the restrictions are the record of what is read,
 * and one that has ended is kept, so that its part is not found again.
 */
public interface InputFinder extends Serializable {
  /** The name of the part that an element stands for. Tasks call this at the same time. */
  String nameOf(Object element);

  /** Whether the read's settings select the part that an element of another runner stands for. */
  default boolean selects(Object element) {
    return true;
  }

  /** Opens the search, once in each attempt. The DoFn is there only for its settings. */
  Search open(DoFn<?, ?> fn, Context context);

  /** The search for new parts. Its task's thread calls it, so it should seldom block. */
  interface Search extends AutoCloseable {
    /**
     * Starts any new parts through the context. It is called several times a second.
     *
     * @param reached the watermark of the parts that are being read
     * @return the latest watermark that no part which is yet to be found can be behind. The DoFn's
     *     output is held there.
     */
    long poll(long reached);

    /**
     * Says that {@link Context#isKnown} may have other answers now, as after a part was dropped.
     */
    void recheck();

    @Override
    void close();
  }

  /** A search's view of its task. The methods declared here are only for the task's thread. */
  interface Context extends TaskContext {
    /** Whether any task reads the part with this name, or has read it to its end. */
    boolean isKnown(String part);

    /** The DoFn's output watermark, at which a new part starts. */
    long watermark();

    /** Starts to read a part, with the first {@linkplain RunSupervisor.Run#note note} for it. */
    void start(Object element, Object restriction, String note);
  }
}
