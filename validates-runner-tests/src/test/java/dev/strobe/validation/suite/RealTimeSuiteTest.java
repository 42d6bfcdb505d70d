package dev.strobe.validation.suite;

/** Beam's suite with every pipeline run as a streaming job, in real-time mode. */
class RealTimeSuiteTest extends BeamSuite {
  RealTimeSuiteTest() {
    super("--streaming=true", "--executionMode=REAL_TIME");
  }
}
