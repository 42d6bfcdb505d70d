package dev.strobe.flink.source;

import dev.strobe.connector.source.splittable.InputFinder;
import dev.strobe.connector.source.splittable.ReaderPair;
import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.SavedCoders;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.KeyedConverter;
import dev.strobe.flink.plan.Move;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.secrets.SecretHidingCoder;
import dev.strobe.operators.splittable.Residual;
import dev.strobe.operators.splittable.ResidualWriter;
import dev.strobe.operators.splittable.SplittableSpec;
import dev.strobe.operators.splittable.Supervision;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.io.UnboundedSource.CheckpointMark;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;

/** Moves the restrictions of splittable DoFns. */
final class RestrictionMapper {
  private final ImportPlan plan;

  RestrictionMapper(ImportPlan plan) {
    this.plan = plan;
  }

  <InputT> void map(Step step, SplittableSpec<InputT> spec) throws IOException {
    Optional<SavedOperator> saved =
        plan.operator(SavedRestrictions.uidOf(ImportPlan.transformOf(step)));
    if (saved.isEmpty()) {
      mapFromSource(step, spec);
      return;
    }
    KvCoder<?, ?> work = (KvCoder<?, ?>) SecretHidingCoder.unwrap(spec.work().coder());
    int problems = plan.problems().size();
    SavedRestrictions<InputT> restrictions =
        new SavedRestrictions<>(
            saved.get(),
            new SavedCoders(plan, step),
            spec.doFn().input(),
            (KvCoder<?, ?>) work.getValueCoder());
    boolean isReadable = plan.problems().size() == problems;
    if (isReadable) {
      finderOf(spec).ifPresent(finder -> checkSelected(step, finder, restrictions.readAll()));
    }
    UnaryOperator<KV<InputT, KV<Object, Object>>> renewer =
        isReadable
                && spec.work().coder()
                    instanceof SecretHidingCoder<KV<InputT, KV<Object, Object>>> secrets
            ? secrets.renewerOf(
                step.path().label(),
                action -> restrictions.forEach(each -> action.accept(each.work().getValue())))
            : UnaryOperator.identity();
    AtomicLong count = new AtomicLong();
    plan.add(
        new Move.Keyed(
            saved.get(),
            SavedRestrictions.STATES,
            step,
            target ->
                new Converter<>(
                    restrictions,
                    renewer,
                    new ResidualWriter<>(spec, target.store(), target.ids()),
                    count)));
  }

  private record Converter<InputT>(
      SavedRestrictions<InputT> saved,
      UnaryOperator<KV<InputT, KV<Object, Object>>> renewer,
      ResidualWriter<InputT> writer,
      AtomicLong count)
      implements KeyedConverter {
    @Override
    public void convert(byte[] key, Iterator<KeyedEntry> entries) {
      Residual<InputT> old = saved.read(entries);
      var work = old.work().withValue(renewer.apply(old.work().getValue()));
      writer.write(
          new Residual<>(work, old.watermark(), old.resumeAt(), false), count.getAndIncrement());
    }

    @Override
    public void finish() {}
  }

  /** Flink may have run the same read with the IO's unbounded source. */
  private <InputT> void mapFromSource(Step step, SplittableSpec<InputT> spec) throws IOException {
    Optional<ReaderPair> pair = ReadMapper.pairOf(step);
    Optional<SavedRead> read =
        pair.isEmpty() ? Optional.empty() : ReadMapper.find(plan, pair.get().sourceName(), false);
    if (pair.isEmpty() || read.isEmpty()) {
      return;
    }
    List<Residual<InputT>> residuals = new ArrayList<>();
    boolean complete = !read.get().splits().isEmpty();
    for (SavedSplit split : read.get().splits()) {
      CheckpointMark mark = split.mark(pair.get().markCoder());
      List<ReaderPair.Position> positions = mark == null ? List.of() : pair.get().positionsIn(mark);
      complete &= !positions.isEmpty();
      positions.forEach(position -> residuals.add(residualAt(position)));
    }
    if (!complete) {
      plan.refuse(
          step,
          "the job on Flink used the IO's other reader, which had not yet started everywhere. Take a later savepoint, or use that reader.");
    }
    finderOf(spec).ifPresent(finder -> checkSelected(step, finder, residuals));
    plan.add(
        new Move.Stored(
            read.get().operator(),
            read.get().states(),
            step,
            target -> {
              ResidualWriter<InputT> writer =
                  new ResidualWriter<>(spec, target.store(), target.ids());
              for (int i = 0; i < residuals.size(); i++) {
                writer.write(residuals.get(i), i);
              }
            }));
  }

  @SuppressWarnings("unchecked") // A connector makes elements of its DoFn's type.
  private static <InputT> Residual<InputT> residualAt(ReaderPair.Position position) {
    KV<Object, Object> reached =
        KV.of(position.restriction(), Instant.ofEpochMilli(position.watermark()));
    return new Residual<>(
        Element.inGlobalWindow(
            KV.of((InputT) position.element(), reached), BoundedWindow.TIMESTAMP_MIN_VALUE),
        position.watermark(),
        0,
        false);
  }

  private static Optional<InputFinder> finderOf(SplittableSpec<?> spec) {
    try (Supervision supervision = spec.supervisor().create()) {
      return Optional.ofNullable(supervision.finder());
    }
  }

  private <InputT> void checkSelected(Step step, InputFinder finder, List<Residual<InputT>> saved) {
    Optional<String> other =
        saved.stream()
            .map(residual -> residual.work().getValue().getKey())
            .filter(element -> !finder.selects(element))
            .map(finder::nameOf)
            .sorted()
            .findFirst();
    if (other.isPresent() && !plan.job().ignoresSetting(step.name(), "input")) {
      plan.refuse(
          step,
          Mends.ofChange(step, "the read no longer selects " + other.get(), Optional.of("input")));
    }
  }
}
