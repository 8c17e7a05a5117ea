-- SVG pictures as PNG, for Word and for Colab. Typst comes with Quarto, and finds a font for each
-- script as it does for the PDF. It is slow to start, so one run makes them all, a page for each.

local function as_png(doc, pixels_an_inch)
  local sources, pages = pandoc.List({}), { "#set page(width: auto, height: auto, margin: 0pt)" }
  doc:walk({
    Image = function(image)
      if image.src:match("%.svg$") and not sources:includes(image.src) then
        local _, svg = pandoc.mediabag.fetch(image.src)
        sources:insert(image.src)
        table.insert(pages, '#page(image(bytes("' .. svg:gsub('[\\"]', "\\%0") .. '")))')
      end
    end,
  })
  local pngs = {} -- by the name of each SVG
  if #sources > 0 then
    pandoc.system.with_temporary_directory("pictures", function(folder)
      local command = { "compile", "--ppi", tostring(pixels_an_inch), "-", folder .. "/{p}.png" }
      pandoc.pipe(quarto.paths.typst(), command, table.concat(pages, "\n"))
      for page, source in ipairs(sources) do
        local file = assert(io.open(folder .. "/" .. page .. ".png", "rb"))
        pngs[source] = file:read("a")
        file:close()
      end
    end)
  end
  return pngs
end

return { as_png = as_png }
