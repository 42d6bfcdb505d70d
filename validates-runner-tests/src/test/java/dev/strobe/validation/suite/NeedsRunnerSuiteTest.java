package dev.strobe.validation.suite;

/** Beam's tests of its own transforms and IOs, with default options. */
class NeedsRunnerSuiteTest extends BeamSuite {
  @Override
  BeamTestCatalog catalog() {
    return BeamTestCatalog.NEEDS_RUNNER;
  }
}
