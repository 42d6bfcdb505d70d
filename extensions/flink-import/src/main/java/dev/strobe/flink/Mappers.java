package dev.strobe.flink;

import dev.strobe.flink.grouping.GroupingMapper;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.flink.source.SourceMapper;
import dev.strobe.flink.userstate.UserStateMapper;
import java.util.ArrayList;
import java.util.List;

/** Lists a mapper for each kind of step. */
final class Mappers {
  private Mappers() {}

  static List<StateMapper> all() {
    List<StateMapper> mappers = new ArrayList<>();
    mappers.add(new UserStateMapper());
    mappers.add(new SourceMapper());
    mappers.add(new GroupingMapper());
    return mappers;
  }
}
