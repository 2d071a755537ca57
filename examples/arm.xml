<mujoco model="arm">
  <option integrator="discrete" timestep="0.005"/>
  <size memory="200M"/>
  <visual>
    <global offwidth="800" offheight="450"/>
    <quality shadowsize="0"/>
    <headlight ambient=".45 .45 .45" diffuse=".3 .3 .3" specular="0 0 0"/>
  </visual>
  <default>
    <joint axis="0 1 0" damping=".05" armature=".001"/>
    <position kp="12" kv=".4"/>
    <geom type="capsule" size=".011" rgba=".9 .55 .15 1" contype="0" conaffinity="0"/>
  </default>
  <worldbody>
    <light directional="true" dir=".3 .4 -1" diffuse=".4 .4 .4" specular="0 0 0"/>
    <camera name="side" pos=".33 .24 .19" xyaxes="-.5 .87 0 -.37 -.21 .9" fovy="34"/>
    <geom name="table" type="plane" size="2 2 .1" rgba=".42 .5 .58 1" contype="1" conaffinity="1"/>
    <body pos="-.12 .06 0" gravcomp="1">
      <joint name="waist" axis="0 0 1"/>
      <geom type="cylinder" fromto="0 0 0 0 0 .07" size=".022" rgba=".25 .27 .3 1"/>
      <body pos="0 0 .07" gravcomp="1">
        <joint name="shoulder"/>
        <geom fromto="0 0 0 .08 0 .1"/>
        <body pos=".08 0 .1" gravcomp="1">
          <joint name="elbow"/>
          <geom fromto="0 0 0 .12 0 -.04"/>
          <body name="finger" pos=".12 0 -.04" gravcomp="1">
            <joint name="wrist"/>
            <geom fromto="0 0 0 0 0 -.058" size=".004" rgba=".25 .27 .3 1"/>
            <geom name="tip" type="sphere" pos="0 0 -.06" size=".007" rgba=".85 .2 .2 1"
                  friction=".4" contype="1" conaffinity="1"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="waist"/>
    <position joint="shoulder"/>
    <position joint="elbow"/>
    <position joint="wrist"/>
  </actuator>
</mujoco>
