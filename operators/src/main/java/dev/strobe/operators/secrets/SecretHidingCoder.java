package dev.strobe.operators.secrets;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CustomCoder;

/** A coder that writes another coder's bytes, with masks in place of {@link StoredSecrets}. */
@SuppressWarnings(
    "deprecation") // Stored values have the bytes of the context that they were given.
public final class SecretHidingCoder<T> extends CustomCoder<T> {
  private static final long serialVersionUID = 1L;

  private final Coder<T> coder;
  private final StoredSecrets secrets;

  SecretHidingCoder(Coder<T> coder, StoredSecrets secrets) {
    this.coder = coder;
    this.secrets = secrets;
  }

  /** Returns the coder that this one wraps, or any other coder as it is. */
  public static <T> Coder<T> unwrap(Coder<T> coder) {
    return coder instanceof SecretHidingCoder<T> hiding ? hiding.coder : coder;
  }

  public String hideIn(String text) {
    return secrets.hideIn(text);
  }

  @Override
  public void encode(T value, OutputStream out) throws IOException {
    encode(value, out, Context.NESTED);
  }

  @Override
  public void encode(T value, OutputStream out, Context context) throws IOException {
    out.write(secrets.encode(value, formIn(context)));
  }

  @Override
  public T decode(InputStream in) throws IOException {
    return decode(in, Context.NESTED);
  }

  @Override
  public T decode(InputStream in, Context context) throws IOException {
    return secrets.decode(in.readAllBytes(), formIn(context));
  }

  private StoredSecrets.Form<T> formIn(Context context) {
    return new StoredSecrets.Form<>() {
      @Override
      public byte[] write(T value) throws IOException {
        ByteSink bytes = new ByteSink();
        coder.encode(value, bytes, context);
        return bytes.toByteArray();
      }

      @Override
      public T read(byte[] bytes) throws IOException {
        return coder.decode(new ByteSource(bytes), context);
      }
    };
  }
}
