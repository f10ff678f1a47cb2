<!-- An arm of seven joints and 17 kg, with position servos. -->
<mujoco model="arm">
  <default>
    <joint armature="0.1" damping="1"/>
    <geom type="capsule" rgba="0.9 0.5 0.15 1"/>
    <position kp="2000" kv="100" forcerange="-150 150" inheritrange="1"/>
    <default class="wrist"><position kp="500" kv="20" forcerange="-40 40"/></default>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="2 2 1" rgba="0.6 0.6 0.6 1"/>
    <body name="link1" pos="0 0 0.15">
      <joint name="shoulder_pan" axis="0 0 1" range="-170 170"/>
      <geom fromto="0 0 0  0 0 0.126" size="0.07" mass="4"/>
      <body name="link2" pos="0 0 0.18">
        <joint name="shoulder_lift" axis="0 1 0" range="-115 115"/>
        <geom fromto="0 0 0  0 0 0.14" size="0.065" mass="4"/>
        <body name="link3" pos="0 0 0.2">
          <joint name="upper_roll" axis="0 0 1" range="-170 170"/>
          <geom fromto="0 0 0  0 0 0.14" size="0.06" mass="3"/>
          <body name="link4" pos="0 0 0.2">
            <joint name="elbow" axis="0 1 0" range="-115 115"/>
            <geom fromto="0 0 0  0 0 0.14" size="0.055" mass="2.5"/>
            <body name="link5" pos="0 0 0.2">
              <joint name="fore_roll" axis="0 0 1" range="-170 170"/>
              <geom fromto="0 0 0  0 0 0.14" size="0.05" mass="1.7"/>
              <body name="link6" pos="0 0 0.2">
                <joint name="wrist_lift" axis="0 1 0" range="-115 115"/>
                <geom fromto="0 0 0  0 0 0.07" size="0.045" mass="1.5"/>
                <body name="link7" pos="0 0 0.1">
                  <joint name="wrist_roll" axis="0 0 1" range="-170 170"/>
                  <geom fromto="0 0 0  0 0 0.056" size="0.035" mass="0.5"/>
                  <site name="tool" pos="0 0 0.1"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position name="shoulder_pan" joint="shoulder_pan"/>
    <position name="shoulder_lift" joint="shoulder_lift"/>
    <position name="upper_roll" joint="upper_roll"/>
    <position name="elbow" joint="elbow"/>
    <position name="fore_roll" joint="fore_roll" class="wrist"/>
    <position name="wrist_lift" joint="wrist_lift" class="wrist"/>
    <position name="wrist_roll" joint="wrist_roll" class="wrist"/>
  </actuator>
  <keyframe><key name="ready" qpos="0 0.5 0 1.2 0 1 0" ctrl="0 0.5 0 1.2 0 1 0"/></keyframe>
</mujoco>
