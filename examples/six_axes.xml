<mujoco model="six axes">
  <default>
    <geom type="capsule" size=".022" rgba=".85 .85 .88 1"/>
    <joint axis="0 1 0" range="-175 175"/>
  </default>
  <worldbody>
    <body name="base">
      <geom type="cylinder" fromto="0 0 .01 0 0 .2" size=".05" contype="0" conaffinity="0"/>
      <body pos="0 0 .2">
        <joint name="waist" axis="0 0 1"/>
        <joint name="shoulder"/>
        <geom fromto="0 0 0 0 0 .38"/>
        <body pos="0 0 .38">
          <joint name="elbow"/>
          <joint name="forearm" axis="0 0 1"/>
          <geom fromto="0 0 0 0 0 .38"/>
          <body pos="0 0 .38">
            <joint name="wrist"/>
            <joint name="flange" axis="0 0 1"/>
            <geom fromto="0 0 0 0 0 .08"/>
            <site name="between_fingers" pos="0 0 .14"/>
            <body pos="0 0 .1">
              <joint name="finger_a" type="slide" axis="1 0 0" range="0 .03"/>
              <geom type="box" size=".003 .008 .02" pos=".004 0 .02"/>
            </body>
            <body pos="0 0 .1">
              <joint name="finger_b" type="slide" axis="-1 0 0" range="0 .03"/>
              <geom type="box" size=".003 .008 .02" pos="-.004 0 .02"/>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
