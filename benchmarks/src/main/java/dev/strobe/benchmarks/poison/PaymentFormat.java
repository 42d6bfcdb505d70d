package dev.strobe.benchmarks.poison;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Locale;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.extensions.avro.coders.AvroCoder;
import org.apache.beam.sdk.schemas.NoSuchSchemaException;
import org.apache.beam.sdk.schemas.SchemaRegistry;

/** The usual ways to encode a {@link Payment}, which differ in what a careful call costs. */
public enum PaymentFormat {
  FIELDS,
  BEAN,
  AVRO,
  SERIALIZABLE,
  CUSTOM;

  Payment newPayment() {
    return this == BEAN ? new Payment.Bean() : new Payment();
  }

  @SuppressWarnings("unchecked") // All payments of the bean's format are beans.
  Coder<Payment> coder(SchemaRegistry schemas) throws NoSuchSchemaException {
    return switch (this) {
      case FIELDS -> schemas.getSchemaCoder(Payment.class);
      case BEAN -> (Coder<Payment>) (Coder<?>) schemas.getSchemaCoder(Payment.Bean.class);
      case AVRO -> AvroCoder.of(Payment.class);
      case SERIALIZABLE -> SerializableCoder.of(Payment.class);
      case CUSTOM -> new HandWrittenCoder();
    };
  }

  /** The name on the command line and in tables. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static final class HandWrittenCoder extends AtomicCoder<Payment> {
    @Override
    public void encode(Payment payment, OutputStream out) throws IOException {
      VarLongCoder.of().encode(payment.id, out);
      StringUtf8Coder.of().encode(payment.shop, out);
      VarLongCoder.of().encode(payment.cents, out);
      VarLongCoder.of().encode(payment.number, out);
    }

    @Override
    public Payment decode(InputStream in) throws IOException {
      Payment payment = new Payment();
      payment.id = VarLongCoder.of().decode(in);
      payment.shop = StringUtf8Coder.of().decode(in);
      payment.cents = VarLongCoder.of().decode(in);
      payment.number = VarLongCoder.of().decode(in);
      return payment;
    }
  }
}
