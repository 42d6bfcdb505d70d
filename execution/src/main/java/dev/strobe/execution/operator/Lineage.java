package dev.strobe.execution.operator;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What the rest of the pipeline says about one step's elements.
 *
 * @param startsSource whether they stand for whole inputs, so that none may be set aside
 * @param secrets what must be masked in them, in the operators' own form
 */
public record Lineage(boolean startsSource, @Nullable Serializable secrets)
    implements Serializable {
  public static final Lineage PLAIN = new Lineage(false, null);
}
