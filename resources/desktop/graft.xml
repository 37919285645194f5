<?xml version="1.0" encoding="UTF-8"?>
<!-- Other formats use these extensions too, hence the low weights. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tensorflow-graph">
    <comment>TensorFlow graph</comment>
    <glob pattern="*.graphdef"/>
    <glob pattern="*.pb" weight="40"/>
  </mime-type>
  <mime-type type="text/x-tensorflow-graph">
    <comment>TensorFlow graph as text</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.pbtxt" weight="40"/>
  </mime-type>
  <mime-type type="application/x-tensorflow-metagraph">
    <comment>TensorFlow meta graph</comment>
    <glob pattern="*.meta" weight="30"/>
  </mime-type>
  <mime-type type="application/x-tensorflow-events">
    <comment>TensorBoard events</comment>
    <glob pattern="events.out.tfevents.*"/>
  </mime-type>
</mime-info>
