package dev.strobe.flink.write;

import dev.strobe.state.BulkLoader;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Tells the user how far an import is, every few seconds. */
final class ImportProgress {
  private static final long INTERVAL_MILLIS = 5_000;

  /** About how much of an import's time goes into converting. The rest goes into storing. */
  private static final double CONVERTING = 0.7;

  private final long totalBytes;
  private final @Nullable BulkLoader loader;
  private final LongSupplier millis;
  private final Consumer<String> log;
  private final AtomicLong convertedBytes = new AtomicLong();
  private final long start;
  private long lastReport;

  /** The loader is null if nothing is stored. */
  ImportProgress(
      long totalBytes, @Nullable BulkLoader loader, LongSupplier millis, Consumer<String> log) {
    this.totalBytes = totalBytes;
    this.loader = loader;
    this.millis = millis;
    this.log = log;
    start = millis.getAsLong();
    lastReport = start;
  }

  /** Any thread may call it. */
  void addConverted(long bytes) {
    convertedBytes.addAndGet(bytes);
  }

  void reportIfDue() {
    long now = millis.getAsLong();
    if (now - lastReport < INTERVAL_MILLIS) {
      return;
    }
    lastReport = now;
    long converted = convertedBytes.get();
    double share = (double) converted / Math.max(1, totalBytes) * (loader == null ? 1 : CONVERTING);
    String bytes = "converted %s of %s".formatted(size(converted), size(totalBytes));
    if (loader != null && loader.totalBytes() > 0) {
      share = CONVERTING + (1 - CONVERTING) * loader.storedBytes() / loader.totalBytes();
      bytes = "stored %s of %s".formatted(size(loader.storedBytes()), size(loader.totalBytes()));
    }
    String left =
        share == 0 ? "" : ", about " + duration((now - start) * (1 - share) / share) + " left";
    log.accept("Flink's savepoint: " + bytes + ", " + (int) (100 * share) + "% done" + left);
  }

  private static String size(long bytes) {
    return String.format(Locale.ROOT, "%,d MB", Math.round(bytes / 1e6));
  }

  private static String duration(double millis) {
    long seconds = Math.round(millis / 1000);
    return seconds < 120 ? seconds + " s" : Math.round(seconds / 60.0) + " min";
  }
}
