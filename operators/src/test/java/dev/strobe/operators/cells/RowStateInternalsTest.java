package dev.strobe.operators.cells;

import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.KeyEncoder;
import dev.strobe.operators.harness.FakeContext;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.RowCache;
import dev.strobe.operators.state.RowIds;
import org.apache.beam.runners.core.StateInternals;
import org.apache.beam.runners.core.StateInternalsTest;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.values.WindowingStrategy;

/** Beam's own tests of the state contract. */
public class RowStateInternalsTest extends StateInternalsTest {
  @Override
  protected StateInternals createStateInternals() {
    FakeContext context = new FakeContext();
    Overflow overflow = new Overflow(context.store(), context.epochs());
    RowIds ids =
        new RowIds(
            StringUtf8Coder.of(),
            new ElementType<>(VoidCoder.of(), WindowingStrategy.globalDefault()).windowCoder());
    RowAccess access =
        new RowAccess(
            new RowCache<>(
                context.store(), overflow, context.memory(), ids, id -> new CellRow(id, overflow)));
    KeyEncoder<String> keys = new KeyEncoder<>(StringUtf8Coder.of());
    int hash = keys.encode("key");
    access.select(keys.encoded().array(), keys.encoded().size(), hash);
    return new RowStateInternals(access, () -> "key");
  }
}
