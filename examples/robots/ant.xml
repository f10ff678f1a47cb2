<!-- A walker of 13 kg with four legs of two joints each, driven by torques. Its legs touch only the ground. -->
<mujoco model="ant">
  <default>
    <joint armature="0.1" damping="1"/>
    <geom type="capsule" size="0.04" density="450" conaffinity="0" rgba="0.7 0.3 0.2 1"/>
    <motor gear="20" ctrlrange="-1 1"/>
    <default class="hip"><joint axis="0 0 1" range="-35 35"/><geom fromto="0 0 0  0.22 0 0"/></default>
    <default class="knee"><joint axis="0 1 0" range="-25 25"/><geom fromto="0 0 0  0.25 0 -0.33"/></default>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="20 20 1" conaffinity="1" rgba="0.6 0.6 0.6 1"/>
    <body name="torso" pos="0 0 0.38">
      <freejoint name="root"/>
      <geom type="sphere" size="0.16"/>
      <frame euler="0 0 45">
        <body name="front_left_thigh" pos="0.16 0 0" childclass="hip">
          <joint name="front_left_hip"/><geom/>
          <body name="front_left_shin" pos="0.22 0 0" childclass="knee"><joint name="front_left_knee"/><geom/></body>
        </body>
      </frame>
      <frame euler="0 0 135">
        <body name="back_left_thigh" pos="0.16 0 0" childclass="hip">
          <joint name="back_left_hip"/><geom/>
          <body name="back_left_shin" pos="0.22 0 0" childclass="knee"><joint name="back_left_knee"/><geom/></body>
        </body>
      </frame>
      <frame euler="0 0 225">
        <body name="back_right_thigh" pos="0.16 0 0" childclass="hip">
          <joint name="back_right_hip"/><geom/>
          <body name="back_right_shin" pos="0.22 0 0" childclass="knee"><joint name="back_right_knee"/><geom/></body>
        </body>
      </frame>
      <frame euler="0 0 315">
        <body name="front_right_thigh" pos="0.16 0 0" childclass="hip">
          <joint name="front_right_hip"/><geom/>
          <body name="front_right_shin" pos="0.22 0 0" childclass="knee"><joint name="front_right_knee"/><geom/></body>
        </body>
      </frame>
    </body>
  </worldbody>
  <actuator>
    <motor name="front_left_hip" joint="front_left_hip"/><motor name="front_left_knee" joint="front_left_knee"/>
    <motor name="back_left_hip" joint="back_left_hip"/><motor name="back_left_knee" joint="back_left_knee"/>
    <motor name="back_right_hip" joint="back_right_hip"/><motor name="back_right_knee" joint="back_right_knee"/>
    <motor name="front_right_hip" joint="front_right_hip"/><motor name="front_right_knee" joint="front_right_knee"/>
  </actuator>
</mujoco>
