package dev.strobe.operators.layout;

import java.util.List;

/**
 * Where in a value two encodings are being compared, and where to report what is wrong there.
 *
 * @param field the path of field names; empty outside any row or record
 * @param distinct whether values that differ must stay different, as members of a set must
 */
record Place(String field, boolean distinct, List<String> problems) {
  Place in(String name) {
    return new Place(field.isEmpty() ? name : field + "." + name, distinct, problems);
  }

  Place amongDistinctValues() {
    return new Place(field, true, problems);
  }

  Conversion refuseChange(Object from, Object to) {
    return refuse("was %s, and is now %s".formatted(from, to));
  }

  Conversion refuseRequiredField() {
    return refuse("is new, and must be nullable");
  }

  void noteRemoval() {
    if (distinct) {
      refuse("is gone, which could make two keys or members equal");
    }
  }

  Conversion refuse(String problem) {
    problems.add((field.isEmpty() ? "the coder " : "field \"" + field + "\" ") + problem);
    return Conversion.NONE;
  }
}
