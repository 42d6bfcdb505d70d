package dev.strobe.flink;

import dev.strobe.flink.files.FileWriteMapper;
import dev.strobe.flink.grouping.GroupingMapper;
import dev.strobe.flink.kafka.ExactlyOnceWriteMapper;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.flink.sideinput.NewViews;
import dev.strobe.flink.sideinput.PublishedViews;
import dev.strobe.flink.sideinput.UnpublishedViews;
import dev.strobe.flink.source.SourceMapper;
import dev.strobe.flink.userstate.UserStateMapper;
import dev.strobe.flink.waiting.BufferedOutput;
import dev.strobe.flink.waiting.PushedBackElements;
import dev.strobe.flink.waiting.StableInput;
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
    mappers.add(new PublishedViews());
    mappers.add(new UnpublishedViews());
    mappers.add(new NewViews());
    mappers.add(new PushedBackElements());
    mappers.add(new BufferedOutput());
    // These two amend the moves of DoFns and groupings.
    mappers.add(new StableInput());
    mappers.add(new FileWriteMapper());
    mappers.add(new ExactlyOnceWriteMapper());
    return mappers;
  }
}
