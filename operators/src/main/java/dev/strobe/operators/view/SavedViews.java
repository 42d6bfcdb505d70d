package dev.strobe.operators.view;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.shared.SharedViews;
import dev.strobe.operators.shared.ViewContents;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;

/** Builds side inputs from saved contents, for a call that is made outside its job. */
public final class SavedViews {
  private SavedViews() {}

  /** The encoded elements are by publisher. A view that has none is empty. */
  public static SideInputs of(
      List<ViewSpec> views, Map<String, List<byte[]>> elements, BoundedWindow mainWindow) {
    SideInputs sideInputs = new SideInputs(views, new SharedViews());
    for (int port = 0; port < views.size(); port++) {
      ViewSpec view = views.get(port);
      ByteSink record = new ByteSink();
      Codec.of(view.type().windowCoder())
          .writeSized(view.windowMapping().getSideInputWindow(mainWindow), record);
      record.writeLong(ViewContents.NO_VERSION + 1);
      int start = record.beginSized();
      elements.getOrDefault(view.publisher(), List.of()).forEach(record::writeSized);
      record.endSized(start);
      sideInputs.update(port, new ByteSource(record.toByteArray()));
    }
    return sideInputs;
  }
}
