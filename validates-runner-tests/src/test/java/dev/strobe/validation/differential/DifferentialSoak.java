package dev.strobe.validation.differential;

/** The same comparison over many more seeds, for {@code bin/soak differential}. */
class DifferentialSoak extends DifferentialTest {
  @Override
  int defaultSeeds() {
    return 400;
  }
}
