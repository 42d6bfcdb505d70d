package dev.strobe.operators.cells;

import dev.strobe.operators.copy.Copier;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.SizeEstimator;
import org.apache.beam.sdk.coders.Coder;

/** The codec, size estimator and copier for one state id, which all rows of an operator share. */
record ValueType<T>(Codec<T> codec, SizeEstimator<T> sizes, Copier<T> copier) {
  static <T> ValueType<T> of(Coder<T> coder) {
    Codec<T> codec = Codec.of(coder);
    return new ValueType<>(codec, new SizeEstimator<>(codec), Copier.of(coder));
  }
}
