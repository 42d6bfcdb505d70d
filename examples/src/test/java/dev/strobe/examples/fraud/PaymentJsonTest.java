package dev.strobe.examples.fraud;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.joda.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PaymentJsonTest {
  @Test
  void readsWhatItWrites() throws Exception {
    Payment payment = new Payment("p1", "4242", "Café \"Rosa\"", 12_30, Instant.EPOCH);
    assertThat(parse(PaymentJson.format(payment))).isEqualTo(payment);
  }

  @ParameterizedTest
  @CsvSource({"7, 700", "0.07, 7", "19.990, 1999", "1e3, 100000"})
  void readsAnAmountExactly(String amount, long cents) throws Exception {
    assertThat(parse(withAmount(amount)).cents()).isEqualTo(cents);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "-1", "0.001", "\"12\"", "null", "1e999999999", "1e-999999999"})
  void rejectsAnAmountThatIsNotMoney(String amount) {
    assertThatThrownBy(() -> parse(withAmount(amount))).hasMessageStartingWith("'amount' must");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{", "[]", "{}", "{} {}", "{\"id\":1}", "{\"a\":1e99999999999}"})
  void rejectsWhatIsNotAPayment(String json) {
    assertThatThrownBy(() -> parse(json)).isInstanceOf(PaymentJson.MalformedException.class);
  }

  private static String withAmount(String amount) {
    return "{\"id\":\"p1\",\"card\":\"4242\",\"merchant\":\"Bakery\",\"amount\":" + amount + "}";
  }

  private static Payment parse(String json) throws PaymentJson.MalformedException {
    return PaymentJson.parse(json.getBytes(UTF_8), Instant.EPOCH);
  }
}
