package dev.strobe.console.health;

import java.util.List;
import java.util.Locale;

/** Writes figures for a sentence. They are coarse, so that the sentence seldom changes. */
final class Words {
  private static final List<String> BYTE_UNITS = List.of("B", "kB", "MB", "GB", "TB", "PB");

  private Words() {}

  static String duration(long millis) {
    long seconds = millis / 1000;
    if (seconds < 120) {
      return (seconds < 10 ? seconds : seconds / 10 * 10) + " s";
    }
    long minutes = Math.round(seconds / 60.0);
    if (minutes < 120) {
      return minutes + " min";
    }
    long hours = Math.round(minutes / 60.0);
    return hours < 48 ? hours + " h" : Math.round(hours / 24.0) + " days";
  }

  static String bytes(double bytes) {
    int unit = 0;
    double size = bytes;
    for (; size >= 999.5 && unit < BYTE_UNITS.size() - 1; unit++) {
      size /= 1000;
    }
    return String.format(
        Locale.ROOT, size < 10 && unit > 0 ? "%.1f %s" : "%.0f %s", size, BYTE_UNITS.get(unit));
  }

  static String quoted(String name) {
    return '"' + name + '"';
  }
}
