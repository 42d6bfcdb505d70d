package dev.strobe.validation.suite;

import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Result;

/** One JUnit 4 test method of Beam's. */
record BeamTestCase(Class<?> testClass, String method) {
  /** For example {@code sdk.transforms.ParDoTest$BasicTests#testParDo}. */
  String name() {
    return testClass.getName().replace("org.apache.beam.", "") + "#" + method;
  }

  /** Returns only if the test ran to its end and passed: being skipped is a failure too. */
  void run() {
    Result result = new JUnitCore().run(Request.method(testClass, method));
    if (!result.wasSuccessful()) {
      Throwable cause = result.getFailures().get(0).getException();
      AssertionError failure = new AssertionError(name() + " failed: " + cause, cause);
      result.getFailures().stream().skip(1).forEach(f -> failure.addSuppressed(f.getException()));
      throw failure;
    }
    if (result.getRunCount() != 1 || result.getAssumptionFailureCount() > 0) {
      throw new AssertionError(name() + " was skipped");
    }
  }

  @Override
  public String toString() {
    return name();
  }
}
