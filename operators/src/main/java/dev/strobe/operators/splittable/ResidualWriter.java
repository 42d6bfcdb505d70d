package dev.strobe.operators.splittable;

import dev.strobe.execution.plan.Plan;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.state.ByteStore;
import dev.strobe.state.KeyGroupRange;
import org.apache.beam.sdk.values.KV;

/** Writes a splittable DoFn's {@link Residuals} from outside a job. One thread uses it. */
public final class ResidualWriter<InputT> {
  private final ElementCodec<KV<InputT, KV<Object, Object>>> codec;
  private final ByteStore store;
  private final UniqueIds ids;

  public ResidualWriter(SplittableSpec<InputT> spec, ByteStore store, UniqueIds ids) {
    this.codec = new ElementCodec<>(spec.work());
    this.store = store;
    this.ids = ids;
  }

  /** Residuals with consecutive numbers are spread evenly over any number of tasks. */
  public void write(Residual<InputT> residual, long number) {
    int keyGroup = Residuals.spreadKeyGroup(number, new KeyGroupRange(0, Plan.KEY_GROUPS));
    ByteSink key = KeySpace.RECORDS.newKey();
    ids.appendTo(key, keyGroup);
    store.put(keyGroup, key.toByteArray(), Residuals.encode(residual, false, codec));
  }
}
