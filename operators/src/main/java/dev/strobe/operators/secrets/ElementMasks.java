package dev.strobe.operators.secrets;

import dev.strobe.execution.operator.Lineage;
import dev.strobe.operators.element.Codec;
import java.io.Serializable;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.jspecify.annotations.Nullable;

/** Masks the secrets of a step, and of those before it, in encoded elements that leave the job. */
public final class ElementMasks implements Serializable {
  private static final long serialVersionUID = 1L;

  public static final ElementMasks NONE = ofNoStep();

  private final String step;
  private final SettingsGraph graph;
  private final int index;
  private transient @Nullable StoredSecrets found;

  /** The masks of the step that has this index in the graph. */
  public ElementMasks(String step, SettingsGraph graph, int index) {
    this.step = step;
    this.graph = graph;
    this.index = index;
  }

  private static ElementMasks ofNoStep() {
    SettingsGraph empty = new SettingsGraph();
    return new ElementMasks("", empty, empty.add(List.of(), List.of()));
  }

  public static ElementMasks of(Lineage lineage) {
    return lineage.secrets() instanceof ElementMasks masks ? masks : NONE;
  }

  /** Finds the secrets now, which the first use would otherwise do. That may take seconds. */
  public void prepare() {
    StoredSecrets unused = secrets();
  }

  private synchronized StoredSecrets secrets() {
    if (found == null) {
      found = new StoredSecrets(step, graph.reaching(index));
    }
    return found;
  }

  /** Throws if the value holds a secret where no mask fits. */
  public <T> byte[] hide(Coder<T> coder, byte[] plain) {
    return secrets().isEmpty()
        ? plain
        : Codec.of(secrets().hideFrom(coder)).toBytes(Codec.of(coder).fromBytes(plain));
  }

  /** Throws if a mask stands for a secret that the job no longer has. */
  public <T> byte[] restore(Coder<T> coder, byte[] masked) {
    return Codec.of(coder).toBytes(Codec.of(secrets().hideFrom(coder)).fromBytes(masked));
  }

  /** Replaces each secret for good, in a text for people. */
  public String hideIn(String text) {
    return secrets().hideIn(text);
  }
}
