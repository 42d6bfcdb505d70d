package dev.strobe.operators.secrets;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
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

  /**
   * Returns a function that gives the current secrets to values that another runner has stored. A
   * secret counts as outdated if all values agree on it, since one that varies is their own data.
   *
   * @param values passes on each value. It is called only if there are secrets.
   */
  public UnaryOperator<T> renewerOf(String transform, Consumer<Consumer<T>> values) {
    Map<String, TextSettings.Setting> outdated = new TreeMap<>();
    Set<String> varying = new HashSet<>();
    if (!secrets.isEmpty()) {
      values.accept(
          value -> {
            for (TextSettings.Setting old : TextSettings.of(value)) {
              String name = secrets.successorOf(old).orElse(null);
              if (name != null
                  && !outdated
                      .computeIfAbsent(name, unused -> old.at("/" + name))
                      .value()
                      .equals(old.value())) {
                varying.add(name);
              }
            }
          });
    }
    outdated.keySet().removeAll(varying);
    if (outdated.isEmpty()) {
      return UnaryOperator.identity();
    }
    // Writes with the old secrets and reads with the new ones, as happens across an upgrade.
    Codec<T> old =
        Codec.of(new StoredSecrets(transform, List.copyOf(outdated.values())).hideFrom(coder));
    Codec<T> current = Codec.of(this);
    return value -> current.fromBytes(old.toBytes(value));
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
