package dev.strobe.operators.cells;

import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.SizeEstimator;
import org.apache.beam.sdk.coders.Coder;

/** How one state id's values are encoded and weighed. All rows of an operator share it. */
record ValueType<T>(Codec<T> codec, SizeEstimator<T> sizes) {
  static <T> ValueType<T> of(Coder<T> coder) {
    Codec<T> codec = Codec.of(coder);
    return new ValueType<>(codec, new SizeEstimator<>(codec));
  }
}
