package dev.strobe.benchmarks.report;

import java.util.List;
import java.util.Locale;

/** A figure, NaN if it was not measured, held against the bound that Strobe aims for. */
public record Target(String figure, double measured, Comparison comparison, double bound) {
  /** Which side of the bound meets the target. */
  public enum Comparison {
    AT_LEAST,
    AT_MOST,
    UNDER
  }

  public static Target atLeast(double bound, String figure, double measured) {
    return new Target(figure, measured, Comparison.AT_LEAST, bound);
  }

  public static Target atMost(double bound, String figure, double measured) {
    return new Target(figure, measured, Comparison.AT_MOST, bound);
  }

  public static Target under(double bound, String figure, double measured) {
    return new Target(figure, measured, Comparison.UNDER, bound);
  }

  public static Table table(List<Target> targets) {
    var table = new Table("figure", "measured", "target", "verdict");
    for (Target target : targets) {
      table.addRow(target.figure, Figures.number(target.measured), target.aim(), target.verdict());
    }
    return table;
  }

  String verdict() {
    if (Double.isNaN(measured)) {
      return "not measured";
    }
    boolean met =
        switch (comparison) {
          case AT_LEAST -> measured >= bound;
          case AT_MOST -> measured <= bound;
          case UNDER -> measured < bound;
        };
    return met ? "met" : "MISSED";
  }

  private String aim() {
    return comparison.name().toLowerCase(Locale.ROOT).replace('_', ' ')
        + " "
        + Figures.number(bound);
  }
}
