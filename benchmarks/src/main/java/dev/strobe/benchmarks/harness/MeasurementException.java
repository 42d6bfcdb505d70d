package dev.strobe.benchmarks.harness;

/** An engine failed, hung or answered wrongly. Its figures are dropped, and the others go on. */
public final class MeasurementException extends RuntimeException {
  public MeasurementException(String message) {
    super(message);
  }
}
