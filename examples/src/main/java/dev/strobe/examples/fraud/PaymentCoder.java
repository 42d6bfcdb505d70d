package dev.strobe.examples.fraud;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.InstantCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;

/** How a payment is written in a shuffle and in state. */
final class PaymentCoder extends AtomicCoder<Payment> {
  private static final long serialVersionUID = 1L;
  private static final StringUtf8Coder TEXT = StringUtf8Coder.of();

  @Override
  public void encode(Payment payment, OutputStream out) throws IOException {
    TEXT.encode(payment.id(), out);
    TEXT.encode(payment.card(), out);
    TEXT.encode(payment.merchant(), out);
    VarLongCoder.of().encode(payment.cents(), out);
    InstantCoder.of().encode(payment.time(), out);
  }

  @Override
  public Payment decode(InputStream in) throws IOException {
    return new Payment(
        TEXT.decode(in),
        TEXT.decode(in),
        TEXT.decode(in),
        VarLongCoder.of().decode(in),
        InstantCoder.of().decode(in));
  }
}
