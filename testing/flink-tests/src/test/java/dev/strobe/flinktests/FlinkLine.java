package dev.strobe.flinktests;

/** A version of Flink with a version of Beam's runner for it. */
public enum FlinkLine {
  FLINK_1_19_BEAM_2_62("1.19-2.62"),
  FLINK_1_19_BEAM_2_70("1.19-2.70"),
  FLINK_1_20_BEAM_2_77("1.20-2.77"),
  FLINK_2_0_BEAM_2_77("2.0-2.77");

  private final String versions;

  FlinkLine(String versions) {
    this.versions = versions;
  }

  /** The name that {@code bin/find-flink} takes. */
  @Override
  public String toString() {
    return versions;
  }
}
