package dev.strobe.operators.source;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * Knows enough about one kind of source to split it anew when a job resumes, and to give the new
 * splits the old positions. Other sources go on from their stored splits, with the old settings.
 */
interface SourceAdapter {
  /** Where a split stands. It has no mark if it has not started. */
  record Position(long watermark, UnboundedSource.@Nullable CheckpointMark mark) {}

  /** A split of the source as the pipeline now has it. */
  record Placed(UnboundedSource<?, ?> split, Position position) {}

  /** For a source that can tell what it holds at present. */
  interface WithEnds extends SourceAdapter {
    /** Adds the ends that are still unknown, and returns the splits with a definite start each. */
    List<Placed> findEnds(
        UnboundedSource<?, ?> source, List<Placed> splits, Map<String, Long> ends);

    Backlog backlogFrom(UnboundedSource.CheckpointMark mark, Map<String, Long> ends);
  }

  /** By name, since a job may well be without the source's classes. */
  static @Nullable SourceAdapter of(UnboundedSource<?, ?> source) {
    return switch (source.getClass().getName()) {
      case "org.apache.beam.sdk.io.kafka.KafkaUnboundedSource" -> new KafkaAdapter();
      case "org.apache.beam.sdk.io.CountingSource$UnboundedCountingSource" ->
          SourceAdapter::inOrder;
      default -> null;
    };
  }

  /** Whether a reader that keeps up with its input says that its backlog is unknown. */
  default boolean hidesAnEmptyBacklog() {
    return false;
  }

  /** The saved positions are in the order of their splits. */
  List<Placed> place(
      UnboundedSource<?, ?> source, List<Position> saved, int parallelism, PipelineOptions options)
      throws Exception;

  /** For a source that always splits the same way into as many parts as it is asked for. */
  private static List<Placed> inOrder(
      UnboundedSource<?, ?> source, List<Position> saved, int parallelism, PipelineOptions options)
      throws Exception {
    List<Placed> placed = new ArrayList<>();
    for (UnboundedSource<?, ?> split : source.split(saved.size(), options)) {
      placed.add(new Placed(split, saved.get(placed.size())));
    }
    return placed;
  }
}
