package dev.strobe.operators.secrets;

import dev.strobe.execution.operator.Lineage;
import dev.strobe.operators.element.Codec;
import java.io.Serializable;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;

/** Masks the secrets of a step, and of those before it, in encoded elements that leave the job. */
public final class ElementMasks implements Serializable {
  private static final long serialVersionUID = 1L;

  public static final ElementMasks NONE = new ElementMasks("", List.of());

  private final StoredSecrets secrets;

  /** Takes the settings of each step that has secrets, nearest first. */
  public ElementMasks(String step, List<Object> settings) {
    this.secrets = StoredSecrets.ofReader(step, List.of(), settings);
  }

  public static ElementMasks of(Lineage lineage) {
    return lineage.secrets() instanceof ElementMasks masks ? masks : NONE;
  }

  public static boolean hasSecrets(Object settings) {
    try {
      return TextSettings.of(settings).stream().anyMatch(TextSettings.Setting::isSecret);
    } catch (RuntimeException | LinkageError unreadable) {
      // Any DoFn is searched, and a field that cannot be read must not stop its job.
      return false;
    }
  }

  /** Throws if the value holds a secret where no mask fits. */
  public <T> byte[] hide(Coder<T> coder, byte[] plain) {
    return secrets.isEmpty()
        ? plain
        : Codec.of(secrets.hideFrom(coder)).toBytes(Codec.of(coder).fromBytes(plain));
  }

  /** Throws if a mask stands for a secret that the job no longer has. */
  public <T> byte[] restore(Coder<T> coder, byte[] masked) {
    return Codec.of(coder).toBytes(Codec.of(secrets.hideFrom(coder)).fromBytes(masked));
  }

  /** Replaces each secret for good, in a text for people. */
  public String hideIn(String text) {
    return secrets.hideIn(text);
  }
}
