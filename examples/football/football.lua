-- Car football for four. Red attacks along +x. The first team to three goals wins, and a new match starts.
local GOALS_TO_WIN = 3
local PAUSE = 3 -- seconds between a goal and the kick-off
local PITCH = { 36, 21 } -- metres from the centre, along x and z, beyond which a thing has gone over the wall
local STILL = { 0, 0, 0 }
local TEAMS = {
  red = { side = -1, color = "#e5484d", rival = "blue" },
  blue = { side = 1, color = "#3e82f7", rival = "red" },
}

world.state = { score = { red = 0, blue = 0 }, cars = {}, playing = true }

-- Pages read the score from the pitch's data, so those who come late get it too.
local function show(banner)
  world.set { body = "pitch", data = { score = world.state.score, banner = banner } }
end

local function put(body, position, rotation)
  world.set { body = body, position = position, rotation = rotation, velocity = STILL, angular_velocity = STILL }
end

-- A car drives along its own +z. This turns it to face the other team's goal.
local function facing(team)
  return { 0, -TEAMS[team].side * math.sqrt(0.5), 0, math.sqrt(0.5) }
end

local function start_of(car)
  local side = TEAMS[car.team].side
  return { side * (16 + 4 * car.place), 0.7, side * 8 * car.place }
end

local function free_place(team)
  local taken = {}
  for _, car in pairs(world.state.cars) do
    if car.team == team then taken[car.place] = true end
  end
  return taken[0] and (taken[1] and -1 or 1) or 0
end

local function wheel(x, z)
  return { position = { x, -0.3, z }, radius = 0.4, steer = z > 0 and 0.6 or 0, drive = true, grip = 2 }
end

function on_start()
  show()
  world.every(1, rescue)
end

function on_join(player)
  local team = TEAMS[player.team] and player.team or "red" -- a ticket may name any team
  local car = { team = team, place = free_place(team) }
  car.id = world.spawn { bodies = { {
    controller = player.name, transient = true, color = TEAMS[team].color,
    shape = { type = "box", size = { 2, 0.7, 3.6 } }, mass = 300, friction = 0.1, jump_speed = 5,
    position = start_of(car), rotation = facing(team),
    vehicle = {
      wheels = { wheel(-1, 1.2), wheel(1, 1.2), wheel(-1, -1.2), wheel(1, -1.2) },
      max_torque = 1400, top_speed = 20,
    },
  } } }.ids[1]
  world.state.cars[player.name] = car
end

function on_leave(player)
  world.state.cars[player.name] = nil
end

function kick_off(is_new_match)
  if is_new_match then world.state.score = { red = 0, blue = 0 } end
  put("ball", { 0, 1, 0 })
  for _, car in pairs(world.state.cars) do put(car.id, start_of(car), facing(car.team)) end
  world.state.playing = true
  show()
end

function on_event(event)
  if event.type ~= "enter" or not world.state.playing or world.name_of(event.b) ~= "ball" then return end
  local team = TEAMS[world.name_of(event.a):match("%a+")].rival
  local score = world.state.score
  score[team] = score[team] + 1
  world.state.playing = false
  show(team .. (score[team] < GOALS_TO_WIN and " scores" or " wins"))
  world.after(PAUSE, kick_off, score[team] >= GOALS_TO_WIN)
end

local function is_out(body)
  return math.abs(body.position[1]) > PITCH[1] or math.abs(body.position[3]) > PITCH[2]
end

-- Brings back what has left the pitch, and rights a car that has lain on its side or roof for a second.
function rescue()
  if is_out(world.get { body = "ball" }.body) then put("ball", { 0, 5, 0 }) end
  for _, car in pairs(world.state.cars) do
    local body = world.get { body = car.id }.body
    local x, _, z = table.unpack(body.rotation)
    local is_over = 1 - 2 * (x * x + z * z) < 0.3 -- the height of its own +y
    if is_out(body) or (is_over and car.was_over) then put(car.id, start_of(car), facing(car.team)) end
    car.was_over = is_over
  end
end
