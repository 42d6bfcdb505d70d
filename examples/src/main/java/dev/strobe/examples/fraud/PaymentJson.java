package dev.strobe.examples.fraud;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.math.BigDecimal;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A payment on Kafka: {@code {"id":"p1","card":"4242","merchant":"Bakery","amount":12.30}}. Its
 * time is that of its Kafka record.
 */
public final class PaymentJson {
  private static final int LONGEST_TEXT = 200;
  private static final BigDecimal LARGEST_AMOUNT = BigDecimal.valueOf(1_000_000_000);
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  /** Says why a record is not a payment. */
  static final class MalformedException extends Exception {
    MalformedException(String reason) {
      super(reason);
    }
  }

  private PaymentJson() {}

  public static String format(Payment payment) {
    return fields(payment).toString();
  }

  /** An alert is the suspicious payment, with its time. */
  static String formatAlert(Payment payment) {
    return fields(payment).put("time", payment.time().toString()).toString();
  }

  /** Adds the merchant's trade, and wrongly takes each merchant's name to have a second word. */
  static String formatAlertWithBug(Payment payment) {
    String trade = payment.merchant().split(" ", -1)[1];
    return fields(payment).put("time", payment.time().toString()).put("trade", trade).toString();
  }

  static Payment parse(byte @Nullable [] value, Instant time) throws MalformedException {
    if (value == null) {
      throw new MalformedException("the record has no value");
    }
    JsonNode json;
    try {
      json = JSON.readTree(value);
    } catch (IOException | NumberFormatException e) {
      throw new MalformedException("not valid JSON");
    }
    if (!json.isObject()) {
      throw new MalformedException("not a JSON object");
    }
    return new Payment(
        text(json, "id"), text(json, "card"), text(json, "merchant"), cents(json), time);
  }

  private static ObjectNode fields(Payment payment) {
    return JSON.createObjectNode()
        .put("id", payment.id())
        .put("card", payment.card())
        .put("merchant", payment.merchant())
        .put("amount", payment.amount());
  }

  private static String text(JsonNode json, String field) throws MalformedException {
    String text = json.path(field).textValue();
    if (text == null || text.isBlank() || text.length() > LONGEST_TEXT) {
      throw new MalformedException(
          "'%s' must be a string of 1 to %d characters".formatted(field, LONGEST_TEXT));
    }
    return text;
  }

  private static long cents(JsonNode json) throws MalformedException {
    // Anything but a number reads as zero.
    BigDecimal amount = json.path("amount").decimalValue();
    if (amount.signum() <= 0 || amount.compareTo(LARGEST_AMOUNT) > 0) {
      throw new MalformedException("'amount' must be a number from 0.01 to " + LARGEST_AMOUNT);
    }
    if (amount.stripTrailingZeros().scale() > 2) {
      throw new MalformedException("'amount' must have at most two decimals");
    }
    return amount.movePointRight(2).longValueExact();
  }
}
