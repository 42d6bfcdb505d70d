package dev.strobe.validation.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.Assume;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No test of Beam's goes missing, and none counts without passing. */
class SuiteAccountingTest {
  @ParameterizedTest
  @EnumSource
  void everyTestThatIsNotExcludedIsRequired(BeamTestCatalog catalog) throws Exception {
    assertThat(catalog.runnable()).hasSize(catalog.requiredPasses);
  }

  @ParameterizedTest
  @EnumSource
  void everyExclusionNamesATest(BeamTestCatalog catalog) throws Exception {
    assertThat(catalog.all()).extracting(BeamTestCase::name).containsAll(catalog.excludedNames());
  }

  @Test
  void aFailureKeepsItsCause() {
    assertThatThrownBy(new BeamTestCase(Samples.class, "fails")::run).hasRootCauseMessage("broken");
  }

  @Test
  void aFailedAssumptionIsNoPass() {
    assertThatThrownBy(new BeamTestCase(Samples.class, "assumesTooMuch")::run)
        .hasMessageEndingWith("was skipped");
  }

  @Test
  void anIgnoredTestIsNoPass() throws Exception {
    Class<?> testClass = Class.forName("org.apache.beam.sdk.values.PDoneTest");
    assertThatThrownBy(new BeamTestCase(testClass, "testEmptyTransform")::run)
        .hasMessageEndingWith("was skipped");
  }

  public static class Samples {
    @org.junit.Test
    public void fails() {
      throw new IllegalStateException("broken");
    }

    @org.junit.Test
    public void assumesTooMuch() {
      Assume.assumeFalse(getClass().isMemberClass());
    }
  }
}
