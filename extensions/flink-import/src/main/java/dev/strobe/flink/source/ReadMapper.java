package dev.strobe.flink.source;

import dev.strobe.connector.source.splittable.ReaderPair;
import dev.strobe.connector.source.splittable.SplittableAdapter;
import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.SavedCoders;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.Move;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.shared.Connectors;
import dev.strobe.operators.source.BoundedRead;
import dev.strobe.operators.source.ForeignSplit;
import dev.strobe.operators.source.SplitImporter;
import dev.strobe.operators.source.UnboundedSpec;
import dev.strobe.operators.splittable.Residual;
import dev.strobe.runner.StrobeOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.InstantCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.io.Source;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowingStrategy;

/** Moves the splits of bounded and unbounded sources. */
final class ReadMapper {
  private static final String WRAPPER =
      "/ParDo(%1$sSourceAsSDFWrapper)/ParMultiDo(%1$sSourceAsSDFWrapper)";

  private final ImportPlan plan;

  ReadMapper(ImportPlan plan) {
    this.plan = plan;
  }

  /** Finds a read, which Flink has run either as a source or within a splittable DoFn. */
  static Optional<SavedRead> find(ImportPlan plan, String read, boolean bounded)
      throws IOException {
    Optional<SavedOperator> source = plan.operator(read);
    if (source.isPresent()) {
      return Optional.of(SavedRead.ofSource(source.get()));
    }
    Optional<SavedOperator> wrapper =
        plan.operator(
            SavedRestrictions.uidOf(read + WRAPPER.formatted(bounded ? "Bounded" : "Unbounded")));
    return wrapper.isEmpty()
        ? Optional.empty()
        : Optional.of(SavedRead.ofWrapper(wrapper.get(), bounded));
  }

  static Optional<ReaderPair> pairOf(Step step) {
    return Connectors.all(SplittableAdapter.class)
        .flatMap(adapter -> adapter.readerPairOf(ImportPlan.transformOf(step)).stream())
        .findFirst();
  }

  /** Returns whether the savepoint has the read. */
  boolean map(Step step, BoundedRead.Spec spec) throws IOException {
    SavedRead read = find(plan, ImportPlan.transformOf(step), true).orElse(null);
    if (read == null) {
      return false;
    }
    if (!read.assigned().isEmpty()
        && !plan.options().as(StrobeOptions.class).isAcceptRepeatedInput()) {
      plan.refuse(
          step,
          ("Flink was in the middle of %d of its splits, and saves no position within one, so records would repeat."
                  + " Take a savepoint once this bounded read has ended, or pass --acceptRepeatedInput.")
              .formatted(read.assigned().size()));
    }
    if (read.undecided()) {
      plan.ignore(read.operator(), read.states());
    } else {
      plan.add(
          new Move.Splits(
              read.operator(), read.states(), step, importer(step).convert(spec, read.splits())));
    }
    return true;
  }

  void map(Step step, UnboundedSpec spec) throws IOException {
    SavedRead read = find(plan, ImportPlan.transformOf(step), false).orElse(null);
    if (read == null) {
      Optional<ReaderPair> pair = pairOf(step);
      if (pair.isPresent()) {
        mapFromSplittable(step, spec, pair.get());
      }
      return;
    }
    // A source operator keeps the splits that have ended until it finishes.
    boolean unsplit =
        read.splits().isEmpty()
            && read.operator().coordinatorState().isPresent()
            && !read.operator().hasFinished();
    if (unsplit) {
      plan.ignore(read.operator(), read.states());
    } else {
      plan.add(
          new Move.Splits(
              read.operator(), read.states(), step, importer(step).convert(spec, read.splits())));
    }
  }

  private void mapFromSplittable(Step step, UnboundedSpec spec, ReaderPair pair)
      throws IOException {
    SavedOperator operator =
        plan.operator(SavedRestrictions.uidOf(pair.splittableName())).orElse(null);
    if (operator == null) {
      return;
    }
    int problems = plan.problems().size();
    SavedRestrictions<?> restrictions =
        new SavedRestrictions<>(
            operator,
            new SavedCoders(plan, step),
            new ElementType<>(pair.elementCoder(), WindowingStrategy.globalDefault()),
            KvCoder.of(pair.restrictionCoder(), InstantCoder.of()));
    List<ForeignSplit> splits = new ArrayList<>();
    if (plan.problems().size() == problems) {
      for (Residual<?> residual : restrictions.readAll()) {
        KV<?, KV<Object, Object>> work = residual.work().getValue();
        ReaderPair.Position position =
            new ReaderPair.Position(work.getKey(), work.getValue().getKey(), residual.watermark());
        splits.add(
            new ConvertedSplit(
                spec.strategy().source(), pair.markAt(position), residual.watermark()));
      }
    }
    plan.add(
        new Move.Splits(
            operator, SavedRestrictions.STATES, step, importer(step).convert(spec, splits)));
    for (String companion : pair.companionNames()) {
      plan.operator(companion).ifPresent(this::ignoreAll);
    }
  }

  private void ignoreAll(SavedOperator operator) {
    plan.ignore(
        operator,
        Stream.concat(operator.keyedStates().stream(), operator.operatorStates().stream())
            .map(StateInfo::name)
            .collect(Collectors.toSet()));
  }

  private SplitImporter importer(Step step) {
    return new SplitImporter(
        setting -> plan.job().ignoresSetting(step.name(), setting), plan.options());
  }

  /** A restriction of the IO's splittable reader, as a mark of the job's own source. */
  private record ConvertedSplit(Source<?> source, CheckpointMark converted, long watermark)
      implements ForeignSplit {
    @Override
    public String className() {
      return source.getClass().getName();
    }

    @Override
    public OptionalLong number(String field) {
      return OptionalLong.empty();
    }

    @Override
    public <MarkT> MarkT mark(Coder<MarkT> coder) {
      @SuppressWarnings("unchecked") // The connector has made a mark of this source.
      MarkT mark = (MarkT) converted;
      return mark;
    }
  }
}
