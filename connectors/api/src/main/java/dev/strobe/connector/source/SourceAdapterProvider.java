package dev.strobe.connector.source;

import java.util.Optional;
import org.apache.beam.sdk.io.UnboundedSource;

/**
 * Finds the {@link SourceAdapter} for a source. Name your class, which needs a public constructor
 * without parameters, in {@code
 * META-INF/services/dev.strobe.connector.source.SourceAdapterProvider}.
 *
 * <p>Every provider on the class path is loaded for every job with an unbounded source. So if the
 * IO is an optional dependency, compare class names here, and use its classes only in the adapter.
 */
public interface SourceAdapterProvider {
  /**
   * Returns an adapter for the source, or nothing if this provider does not know its kind. The
   * first adapter on the class path wins. This is called while the pipeline is translated, also by
   * commands that run no job, so it must not connect to anything.
   */
  Optional<SourceAdapter<?>> adapterFor(UnboundedSource<?, ?> source);

  /**
   * Returns what users call the source, if its adapter is a {@link SourceAdapter.WithEnds}. When
   * {@code --availableNow} refuses another source, the error suggests this one.
   */
  default Optional<String> nameOfSourceWithEnds() {
    return Optional.empty();
  }

  /** Returns what moves the source, if this provider adapts it and it can be moved. */
  default Optional<SourceMover<?>> moverFor(UnboundedSource<?, ?> source) {
    return Optional.empty();
  }

  /**
   * Called once in a waiting standby, with any source, to load what its readers would have to. It
   * may read from the system, but must change nothing there. A failure is ignored.
   */
  default void warmUp(UnboundedSource<?, ?> source) throws Exception {}
}
