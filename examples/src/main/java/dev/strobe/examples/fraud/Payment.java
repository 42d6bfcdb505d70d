package dev.strobe.examples.fraud;

import java.math.BigDecimal;
import org.joda.time.Instant;

/** One charge to a card. */
public record Payment(String id, String card, String merchant, long cents, Instant time) {
  public BigDecimal amount() {
    return BigDecimal.valueOf(cents, 2);
  }
}
