package dev.strobe.state;

import dev.strobe.state.format.Section;
import java.io.Serializable;
import java.util.AbstractList;
import java.util.List;

/**
 * A version's changelogs, together with what comes before the first. {@link StoreVersion} cannot
 * have more components for that, because checkpoints hold layouts that list its components.
 */
final class ChangelogChain extends AbstractList<Section> implements Serializable {
  private static final long serialVersionUID = 1L;

  final List<StoreVersion> inherited;
  final StorePosition start;
  private final List<Section> sections;

  ChangelogChain(List<StoreVersion> inherited, StorePosition start, List<Section> sections) {
    this.inherited = List.copyOf(inherited);
    this.start = start;
    this.sections = List.copyOf(sections);
  }

  @Override
  public Section get(int index) {
    return sections.get(index);
  }

  @Override
  public int size() {
    return sections.size();
  }
}
