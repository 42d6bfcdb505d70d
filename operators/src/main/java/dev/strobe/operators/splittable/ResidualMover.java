package dev.strobe.operators.splittable;

import dev.strobe.connector.source.SourceMove;
import dev.strobe.connector.source.splittable.RestrictionMover;
import dev.strobe.connector.source.splittable.SplittableAdapter;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.shared.Connectors;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.state.ByteStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;

/** Moves the stored {@link Residuals} of a splittable DoFn, through its adapter. */
public final class ResidualMover<InputT> {
  private record Stored<InputT>(ByteStore.Entry entry, Residual<InputT> residual) {}

  private final ElementCodec<KV<InputT, KV<Object, Object>>> codec;
  private final RestrictionMover mover;

  private ResidualMover(SplittableSpec<InputT> spec, RestrictionMover mover) {
    this.codec = new ElementCodec<>(spec.work());
    this.mover = mover;
  }

  /** Returns empty unless the step runs a splittable DoFn that can be moved. */
  public static Optional<ResidualMover<?>> of(OperatorFactory step) {
    if (!(step instanceof SplittableSpec<?> spec)) {
      return Optional.empty();
    }
    DoFn<?, ?> fn = spec.doFn().deserialize().getDoFn();
    return Connectors.all(SplittableAdapter.class)
        .filter(adapter -> adapter.adapts(fn))
        .findFirst()
        .flatMap(adapter -> adapter.moverFor(fn))
        .map(mover -> new ResidualMover<>(spec, mover));
  }

  /** Changes a store that has all key groups. The watermark is the step's committed one. */
  public void move(ByteStore store, long watermark, SourceMove move) {
    List<Stored<InputT>> all = new ArrayList<>();
    for (RangeScan scan = KeySpace.RECORDS.scan(store); scan.hasNext(); ) {
      ByteStore.Entry entry = scan.next();
      Residual<InputT> residual = Residuals.decode(new ByteSource(entry.value()), watermark, codec);
      if (!residual.hasEnded()) {
        all.add(new Stored<>(entry, residual));
      }
    }
    List<RestrictionMover.Position> moved =
        mover.move(all.stream().map(each -> positionOf(each.residual())).toList(), move);
    for (int i = 0; i < all.size(); i++) {
      ByteStore.Entry entry = all.get(i).entry();
      store.put(
          entry.keyGroup(),
          entry.key(),
          Residuals.encode(at(moved.get(i), all.get(i).residual()), false, codec));
    }
  }

  private static RestrictionMover.Position positionOf(Residual<?> residual) {
    return new RestrictionMover.Position(
        residual.element(), residual.restriction(), residual.note(), residual.watermark());
  }

  private Residual<InputT> at(RestrictionMover.Position target, Residual<InputT> old) {
    Object estimator =
        target.watermark() < old.watermark()
            ? Instant.ofEpochMilli(target.watermark())
            : old.estimatorState();
    var work = old.work().withValue(KV.of(old.element(), KV.of(target.restriction(), estimator)));
    return new Residual<>(work, target.watermark(), old.resumeAt(), old.truncated(), target.note());
  }
}
