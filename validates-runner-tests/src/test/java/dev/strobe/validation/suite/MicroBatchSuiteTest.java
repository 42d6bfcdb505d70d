package dev.strobe.validation.suite;

/** Beam's suite with every pipeline run as a streaming job, in micro-batch mode. */
class MicroBatchSuiteTest extends BeamSuite {
  MicroBatchSuiteTest() {
    super("--streaming=true", "--executionMode=MICRO_BATCH");
  }
}
